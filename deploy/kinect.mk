# `make kinect LIBFREENECT2_PREFIX=...` installs the Python binding against the libfreenect2 that you installed.
LIBFREENECT2_PREFIX ?= /usr/local

.PHONY: kinect
kinect: $(VENV)/.runtime
	sh deploy/install-pylibfreenect2.sh $(VENV)/bin/python "$(LIBFREENECT2_PREFIX)"
