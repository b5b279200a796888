# Two Kinects on one PC, each on a USB 3 controller of its own. `depthid doctor` lists their serials.
#   docker compose -f docker-compose.yml -f docker-compose.two-sensors.yml up -d
services:
  capture:
    environment:
      DEPTHID_SENSORS__HALL__SERIAL: ${HALL_SERIAL:?set HALL_SERIAL in .env}
      DEPTHID_SENSORS__WORKSHOP__SERIAL: ${WORKSHOP_SERIAL:?set WORKSHOP_SERIAL in .env}
