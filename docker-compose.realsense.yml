# Captures from a RealSense instead of a Kinect. The host needs deploy/70-depthid-realsense.rules.
#   docker compose -f docker-compose.yml -f docker-compose.realsense.yml up -d --build
services:
  capture:
    build:
      target: realsense
      additional_contexts: !reset {}
    environment:
      DEPTHID_SENSORS__REALSENSE__SOURCE: realsense
    # The sensor gets new USB and video nodes at each replug. Only those two classes of device can be opened.
    volumes: !override [/dev:/dev, cache:/var/cache/depthid]
    device_cgroup_rules: ["c 81:* rmw"]
    devices: !reset []
