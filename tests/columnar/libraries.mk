# pyarrow, Polars and DuckDB are the oracles for Parquet and Arrow. `make setup test` installs them from PyPI.
TABLE_LIBRARIES := build/table-libraries

.PHONY: table-libraries
table-libraries: $(TABLE_LIBRARIES)/requirements.txt
test: $(if $(filter setup,$(MAKECMDGOALS)),table-libraries)

$(TABLE_LIBRARIES)/requirements.txt: tests/columnar/requirements.txt | $(filter setup,$(MAKECMDGOALS))
	$(MAKE) setup PACKAGES=python3-venv
	$(PYTHON) -m venv $(TABLE_LIBRARIES)
	$(call show,PIP,$<) $(TABLE_LIBRARIES)/bin/pip install --quiet --no-compile -r $<
	cp $< $@
