# Decodes depth and runs the CNN on an NVIDIA GPU. The host needs the NVIDIA Container Toolkit.
#   docker compose -f docker-compose.yml -f docker-compose.cuda.yml up -d --build
services:
  capture:
    build:
      args:
        EXTRAS: cuda
        OPENCL_DRIVER: ""  # the toolkit mounts NVIDIA's own
    environment:
      DEPTHID_PROVIDER: cuda
    devices: !reset []
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu, compute, utility]}]
