groups:
  - name: depthid
    rules:
      - alert: DepthidProcessDown
        expr: up{job=~"capture|identity|api"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} at {{ $labels.instance }} does not answer, or refuses the metrics token"

      - alert: DepthidBusDown
        expr: depthid_bus_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} at {{ $labels.instance }} cannot reach Redis"

      - alert: DepthidSensorDown
        expr: depthid_sensor_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Sensor {{ $labels.sensor }} sends no frames; the dashboard says why"

      - alert: DepthidSensorMoved
        expr: increase(depthid_sensor_knocks_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Sensor {{ $labels.sensor }} was moved; review its zones"

      - alert: DepthidFramesDropped
        expr: |
          rate(depthid_frames_dropped_total[5m])
            / (rate(depthid_frames_dropped_total[5m]) + rate(depthid_frames_total[5m])) > 0.05
            and on (sensor) depthid_sensor_status{status="up"} == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Sensor {{ $labels.sensor }} drops {{ $value | humanizePercentage }} of its frames"

      # A restart loses a few once; only a steady loss is worth waking for.
      - alert: DepthidMessagesLost
        expr: rate(depthid_bus_lost_total[5m]) > 0 or rate(depthid_bus_malformed_total[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} keeps losing {{ $labels.kind }} messages; see its log"

      - alert: DepthidEventsLate
        expr: histogram_quantile(0.9, rate(depthid_frame_to_event_seconds_bucket[5m])) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One event in ten comes over half a second after its frame

      - alert: DepthidDiskLow
        expr: depthid_data_free_bytes < 1e9
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The data folder has {{ $value | humanize }}B free"

      - alert: DepthidStorageFailing
        expr: increase(depthid_storage_errors_total[5m]) > 0
        labels: {severity: critical}
        annotations:
          summary: The database cannot be written, so history is being lost; the disk may be full

      - alert: DepthidAlertsUndelivered
        expr: depthid_alerts_undelivered > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Alerts are not reaching someone; `depthid alerts` says why

      - alert: DepthidBackupOld
        expr: depthid_backup_age_seconds > 2 * (depthid_backup_interval_seconds > 0)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The newest backup is {{ $value | humanizeDuration }} old; the API's log says why"
