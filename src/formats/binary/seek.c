#include "formats/binary/seek.h"

#include "formats/binary/header.h"

#include <sys/param.h>

static bool find_extent(Reader *self, size_t file, Extent *extent, Error *err)
{
    BinaryReader *reader = (BinaryReader *)self;
    Source *source = &self->source;
    if (reader->is_recounted)
        return fail(err, ERROR_USAGE,
                    "--part cannot go with --replace where rows are dropped, since the header counts all the rows; to "
                    "write no header, use --select");
    if (reader->is_file_unstarted) {
        reader->is_file_unstarted = false;
        if (!source_seek(source, file, 0, err))
            return false;
        source->opened = file;
    }
    if (file >= source->opened) { /* the first NPY file is open already */
        source->opened = file;
        if (!binary_start_file(reader, err))
            return false;
    }
    uint64_t rows = MIN((uint64_t)MAX(source_remaining(source), 0) / self->stride, reader->files[file].rows);
    *extent = (Extent){source_offset(source), source_offset(source) + rows * self->stride};
    return true;
}

static bool find_row(const Reader *self, size_t file, Extent within, uint64_t *offset, Error *err)
{
    (void)file, (void)err;
    *offset = within.start + roundup(*offset - within.start, self->stride);
    return true;
}

static bool pass_rows(const Reader *self, size_t file, Extent within, uint64_t *bytes, uint64_t *rows, Error *err)
{
    (void)file, (void)within, (void)err;
    *rows = MIN(*rows, howmany(*bytes, self->stride));
    *bytes = *rows * self->stride;
    return true;
}

static bool narrow(Reader *self, RowStart first, const RowStart *end, Error *err)
{
    BinaryReader *reader = (BinaryReader *)self;
    Extent extent;
    if (end)
        self->limits.limit = end->row;
    if (!find_extent(self, first.file, &extent, err))
        return false;
    self->next_row = first.row;
    reader->file_rows = (first.offset - extent.start) / self->stride;
    reader->files[first.file].first_row = first.row - reader->file_rows;
    return source_seek(&self->source, first.file, first.offset, err);
}

const RowSeeker binary_seeker = {find_extent, find_row, pass_rows, narrow, NULL, NULL};
