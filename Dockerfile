# Targets: `service` (identity, api, demo; the default), `realsense`, `orbbec`, and `capture`, which needs your libfreenect2:
#   docker build --target capture --build-context libfreenect2=/usr/local .
# The CUDA variant of any: --build-arg EXTRAS=mqtt,ros,cuda

# Debian or Ubuntu with Python 3.11 or 3.12. For `capture`, the release on which libfreenect2 was built.
ARG BASE_IMAGE=debian:bookworm-slim

# Empty, unless a build context of this name replaces it.
FROM scratch AS libfreenect2


FROM ${BASE_IMAGE} AS base
ARG DEBIAN_FRONTEND=noninteractive
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl python3 tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /var/cache/depthid depthid \
    && install --directory --owner depthid --group depthid --mode 700 /data /var/cache/depthid
ENV PATH=/opt/depthid/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    DEPTHID_DATA=/data \
    NUMBA_CACHE_DIR=/var/cache/depthid/numba
WORKDIR /data
ENTRYPOINT ["depthid"]


FROM base AS build
RUN apt-get update && apt-get install --yes --no-install-recommends python3-venv
ARG EXTRAS=mqtt,ros
COPY pyproject.toml hatch_build.py README.md LICENSE /src/
COPY service /src/service
COPY models /src/models
RUN --mount=type=cache,target=/root/.cache/pip \
    python3 -m venv /opt/depthid && /opt/depthid/bin/pip install "/src[${EXTRAS}]"


# What libfreenect2 may be linked against, and an OpenCL driver for the GPU that decodes depth.
# The patterns stand for packages that Debian and Ubuntu name differently. A build with VA-API links libjpeg too.
FROM base AS capture-base
ARG DEBIAN_FRONTEND=noninteractive
ARG OPENCL_DRIVER=intel-opencl-icd
RUN apt-get update \
    && apt-get install --yes --no-install-recommends clinfo libgl1 libglfw3 libusb-1.0-0 libva-drm2 \
        ocl-icd-libopencl1 '?name(^libturbojpeg0?$) !?virtual' ${OPENCL_DRIVER} \
        '?or(?exact-name(libjpeg62-turbo),?exact-name(libjpeg-turbo8)) !?virtual' \
    && rm -rf /var/lib/apt/lists/* \
    && mkdir -p /etc/OpenCL/vendors \
    && echo libnvidia-opencl.so.1 > /etc/OpenCL/vendors/nvidia.icd


FROM capture-base AS capture-build
ARG DEBIAN_FRONTEND=noninteractive
RUN apt-get update && apt-get install --yes --no-install-recommends g++ python3-dev python3-venv
COPY --from=build /opt/depthid /opt/depthid
COPY --from=libfreenect2 include/libfreenect2 /opt/libfreenect2/include/libfreenect2
COPY --from=libfreenect2 lib/libfreenect2.so* /opt/libfreenect2/lib/
COPY deploy/install-pylibfreenect2.sh /src/
RUN sh /src/install-pylibfreenect2.sh /opt/depthid/bin/python /opt/libfreenect2


FROM capture-base AS capture
COPY --from=capture-build /opt/libfreenect2/lib /opt/libfreenect2/lib
COPY --from=capture-build /opt/depthid /opt/depthid
USER depthid
CMD ["capture"]


FROM build AS realsense-build
RUN --mount=type=cache,target=/root/.cache/pip /opt/depthid/bin/pip install "/src[realsense]"


FROM base AS realsense
RUN apt-get update && apt-get install --yes --no-install-recommends libusb-1.0-0 && rm -rf /var/lib/apt/lists/*
COPY --from=realsense-build /opt/depthid /opt/depthid
USER depthid
CMD ["capture"]


# Its package asks for an old numpy, and for an OpenCV that overwrites ours, but needs neither.
FROM build AS orbbec-build
RUN --mount=type=cache,target=/root/.cache/pip /opt/depthid/bin/pip install --no-deps "pyorbbecsdk2>=2.1.2,<3"


FROM base AS orbbec
COPY --from=orbbec-build /opt/depthid /opt/depthid
USER depthid
CMD ["capture"]


FROM base AS service
COPY --from=build /opt/depthid /opt/depthid
USER depthid
CMD ["--help"]
