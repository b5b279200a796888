# Copy this to alertmanager.yml, put in your own address, and uncomment `alerting` in prometheus.yml.
route:
  receiver: operator
  group_by: [alertname]
  group_wait: 30s
  repeat_interval: 12h

receivers:
  - name: operator
    # Anything that takes a JSON POST, such as a Home Assistant webhook.
    webhook_configs:
      - url: http://homeassistant.example:8123/api/webhook/depthid-alerts
        send_resolved: true
    # email_configs:
    #   - to: operator@example.org
    #     from: depthid@example.org
    #     smarthost: smtp.example.org:587
    #     auth_username: depthid@example.org
    #     auth_password_file: /run/secrets/smtp_password

# Without Redis every sensor looks down, and one message is enough.
inhibit_rules:
  - source_matchers: [alertname="DepthidBusDown", job="api"]
    target_matchers: [alertname="DepthidSensorDown"]
