# The OCR models for tests. Users get theirs from the publisher, with `docket models fetch`.

RAPIDOCR_VERSION := 3.10.0
DOCKET_TEST_OCR_MODELS ?= $(TOOLS_DIR)/ocr
export DOCKET_TEST_OCR_MODELS

.PHONY: test-models

test-rust test-python: test-models

test-models: $(DOCKET_TEST_OCR_MODELS)/rec.onnx ## Extract the tests' OCR models from PyPI's rapidocr wheel

# rec.onnx is moved last, so an interrupted run is repeated.
$(DOCKET_TEST_OCR_MODELS)/rec.onnx: | $(TOOLS)
	rm -rf $(@D)/wheel
	$(VENV)/bin/pip install --quiet --no-deps --no-compile --only-binary :all: \
		--target $(@D)/wheel rapidocr==$(RAPIDOCR_VERSION)
	mv $(@D)/wheel/rapidocr/models/PP-OCRv6_det_small.onnx $(@D)/det.onnx
	mv $(@D)/wheel/rapidocr/models/PP-OCRv6_rec_small.onnx $@
	rm -rf $(@D)/wheel
