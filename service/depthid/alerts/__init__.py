"""Making rules, raising alerts by them, telling people, and hearing their answer. The judge is in `site.alerts`."""
