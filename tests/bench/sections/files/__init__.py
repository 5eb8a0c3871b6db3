"""The sections on reading and writing files, whatever they hold."""
