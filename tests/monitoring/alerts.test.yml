# For `promtool test rules`. Each alert has a series that must raise it and one that must not.
rule_files: [../../deploy/monitoring/alerts.yml]
evaluation_interval: 1m

tests:
  - name: things that are down
    interval: 1m
    input_series:
      - {series: 'up{job="capture", instance="pc:9101"}', values: 1 0 0 0}
      - {series: 'up{job="api", instance="pc:8000"}', values: 1 1 1 0}
      - {series: 'up{job="node", instance="pc:9100"}', values: 0x3}
      - {series: 'depthid_bus_up{job="identity", instance="pc:9102"}', values: 1 0 0 0}
      - {series: 'depthid_bus_up{job="api", instance="pc:8000"}', values: 1 0 1 1}
      - {series: 'depthid_sensor_up{sensor="hall"}', values: 1 0 0 0}
      - {series: 'depthid_sensor_up{sensor="blinked"}', values: 1 0 1 0}
    alert_rule_test:
      - eval_time: 3m
        alertname: DepthidProcessDown
        exp_alerts:
          - exp_labels: {severity: critical, job: capture, instance: "pc:9101"}
            exp_annotations: {summary: "capture at pc:9101 does not answer, or refuses the metrics token"}
      - eval_time: 3m
        alertname: DepthidBusDown
        exp_alerts:
          - exp_labels: {severity: critical, job: identity, instance: "pc:9102"}
            exp_annotations: {summary: "identity at pc:9102 cannot reach Redis"}
      - eval_time: 3m
        alertname: DepthidSensorDown
        exp_alerts:
          - exp_labels: {severity: critical, sensor: hall}
            exp_annotations: {summary: Sensor hall sends no frames; the dashboard says why}

  - name: frames, knocks and messages
    interval: 1m
    input_series:
      - {series: 'depthid_frames_total{sensor="slow"}', values: 0+1440x20}
      - {series: 'depthid_frames_dropped_total{sensor="slow"}', values: 0+360x20}
      - {series: 'depthid_sensor_status{sensor="slow", status="up"}', values: 1x20}
      - {series: 'depthid_frames_total{sensor="fine"}', values: 0+1790x20}
      - {series: 'depthid_frames_dropped_total{sensor="fine"}', values: 0+10x20}
      - {series: 'depthid_sensor_status{sensor="fine", status="up"}', values: 1x20}
      - {series: 'depthid_frames_total{sensor="paused"}', values: 0x20}
      - {series: 'depthid_frames_dropped_total{sensor="paused"}', values: 0+10x20}
      - {series: 'depthid_sensor_status{sensor="paused", status="up"}', values: 0x20}
      - {series: 'depthid_sensor_knocks_total{sensor="slow"}', values: 0x15 1x4}
      - {series: 'depthid_sensor_knocks_total{sensor="fine"}', values: 3x20}
      - {series: 'depthid_bus_lost_total{job="identity", kind="SensorReport"}', values: 0+5x20}
      - {series: 'depthid_bus_lost_total{job="api", kind="Snapshot"}', values: 0x17 90x2}
    alert_rule_test:
      - eval_time: 20m
        alertname: DepthidFramesDropped
        exp_alerts:
          - exp_labels: {severity: warning, sensor: slow}
            exp_annotations: {summary: Sensor slow drops 20% of its frames}
      - eval_time: 20m
        alertname: DepthidSensorMoved
        exp_alerts:
          - exp_labels: {severity: warning, sensor: slow}
            exp_annotations: {summary: Sensor slow was moved; review its zones}
      - eval_time: 20m
        alertname: DepthidMessagesLost
        exp_alerts:
          - exp_labels: {severity: warning, job: identity, kind: SensorReport}
            exp_annotations: {summary: identity keeps losing SensorReport messages; see its log}

  - name: latency and the disk
    interval: 1m
    input_series:
      - {series: 'depthid_frame_to_event_seconds_bucket{instance="bad", le="0.1"}', values: 0+50x20}
      - {series: 'depthid_frame_to_event_seconds_bucket{instance="bad", le="1"}', values: 0+100x20}
      - {series: 'depthid_frame_to_event_seconds_bucket{instance="bad", le="+Inf"}', values: 0+100x20}
      - {series: 'depthid_frame_to_event_seconds_bucket{instance="good", le="0.1"}', values: 0+99x20}
      - {series: 'depthid_frame_to_event_seconds_bucket{instance="good", le="1"}', values: 0+100x20}
      - {series: 'depthid_frame_to_event_seconds_bucket{instance="good", le="+Inf"}', values: 0+100x20}
      - {series: 'depthid_data_free_bytes{instance="bad"}', values: 200000000x20}
      - {series: 'depthid_data_free_bytes{instance="good"}', values: 5000000000x20}
      - {series: 'depthid_storage_errors_total{instance="bad"}', values: 0x18 4x1}
      - {series: 'depthid_storage_errors_total{instance="good"}', values: 0 2x19}
    alert_rule_test:
      - eval_time: 20m
        alertname: DepthidEventsLate
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: One event in ten comes over half a second after its frame}
      - eval_time: 20m
        alertname: DepthidDiskLow
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: The data folder has 200MB free}
      - eval_time: 20m
        alertname: DepthidStorageFailing
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad}
            exp_annotations: {summary: "The database cannot be written, so history is being lost; the disk may be full"}

  - name: deliveries and backups
    interval: 1m
    input_series:
      - {series: 'depthid_alerts_undelivered{instance="bad"}', values: 0x30 1x9}
      - {series: 'depthid_alerts_undelivered{instance="retrying"}', values: 0x36 2x3}
      - {series: 'depthid_backup_age_seconds{instance="bad"}', values: 259200x40}
      - {series: 'depthid_backup_interval_seconds{instance="bad"}', values: 86400x40}
      - {series: 'depthid_backup_age_seconds{instance="one missed"}', values: 170000+60x40}
      - {series: 'depthid_backup_interval_seconds{instance="one missed"}', values: 86400x40}
      - {series: 'depthid_backup_age_seconds{instance="just started"}', values: _x25 259200x15}
      - {series: 'depthid_backup_interval_seconds{instance="just started"}', values: _x25 86400x15}
      - {series: 'depthid_backup_age_seconds{instance="turned off"}', values: 259200x40}
      - {series: 'depthid_backup_interval_seconds{instance="turned off"}', values: 0x40}
    alert_rule_test:
      - eval_time: 40m
        alertname: DepthidAlertsUndelivered
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad}
            exp_annotations: {summary: "Alerts are not reaching someone; `depthid alerts` says why"}
      - eval_time: 40m
        alertname: DepthidBackupOld
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: "The newest backup is 3d 0h 0m 0s old; the API's log says why"}
