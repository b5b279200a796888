# Captures from an Orbbec instead of a Kinect. The host needs deploy/70-depthid-orbbec.rules.
#   docker compose -f docker-compose.yml -f docker-compose.orbbec.yml up -d --build
services:
  capture:
    build:
      target: orbbec
      additional_contexts: !reset {}
    environment:
      DEPTHID_SENSORS__ORBBEC__SOURCE: orbbec
    # The sensor gets new USB and video nodes at each replug. Only those two classes of device can be opened.
    volumes: !override [/dev:/dev, cache:/var/cache/depthid]
    device_cgroup_rules: ["c 81:* rmw"]
    devices: !reset []
