# The report, and the tests of analysis/ and of installing. The Makefile includes this.
REPORT = PYTHONPATH=analysis $(PYTHON) -m capsweep

demo: demo-report
demo-report: demo-sweep
	$(REPORT) $(BUILD)/demo.h5 -o $(BUILD)/demo-report

test: test-analysis
test-analysis: $(PROGRAM) ## Test the report and `make install` alone; ARGS go to pytest
	@PYTHONPATH=$(abspath analysis) CC='$(CC)' CFLAGS='$(CFLAGS)' $(SCRIPT) -m pytest -q \
	  tests/analysis $(ARGS)

.PHONY: demo-report test-analysis
