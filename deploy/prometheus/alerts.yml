# Alerts for a scrape job named akin. Every node of a cluster tells of the same archives, so their gauges are taken once, by max.
groups:
  - name: akin
    rules:
      - alert: AkinDown
        expr: up{job="akin"} == 0 or absent(up{job="akin"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Akin does not answer, or is not scraped. Read its log.

      - alert: AkinArchiveFault
        expr: max by (job, archive) (akin_archive_faults) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Akin cannot work with the archive {{ $labels.archive }}. Run akin doctor.

      - alert: AkinDestinationFault
        expr: max by (job, destination) (akin_destination_failing + akin_deliveries_failed) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Deliveries do not reach {{ $labels.destination }}. Run akin status.

      - alert: AkinEventsLate
        expr: max by (job, archive) (akin_oldest_event_age_seconds) > 15 * 60
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: An event from {{ $labels.archive }} has waited {{ $value | humanizeDuration }}. Run akin status.

      - alert: AkinBacklogGrowing
        expr: max by (job, archive) (akin_events_waiting > 1000 and deriv(akin_events_waiting[30m]) > 0)
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Events from {{ $labels.archive }} come faster than Akin handles them. Add cores or workers.

      # A busy outbox is seldom empty, but it often shrinks; resets counts the times that it did.
      - alert: AkinReportsStuck
        expr: max by (job, archive) (akin_reports_pending > 0 and resets(akin_reports_pending[30m]) == 0)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Reports are not reaching {{ $labels.archive }}. Run akin status.

      - alert: AkinFailuresRising
        expr: max by (job, archive) (akin_failures - min_over_time(akin_failures[1h])) >= 10
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} objects from {{ $labels.archive }} failed within an hour. Run akin failures list."

      - alert: AkinImagesVanishing
        expr: max by (job, archive) (akin_images) < 0.9 * max by (job, archive) (max_over_time(akin_images[1d]) >= 100)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over a tenth of the images of {{ $labels.archive }} left the catalogue within a day. Check that the archive deleted them.

      # A new site has no model until it has enough images to learn from.
      - alert: AkinNoModel
        expr: min by (job) (akin_model_loaded) == 0
        for: 6h
        labels: {severity: info}
        annotations:
          summary: Akin has no model, and tags nothing. Run akin status.

      - alert: AkinUnfamiliarImages
        expr: |
          sum by (job) (increase(akin_tags_total{outcome="unfamiliar"}[6h]))
            / (sum by (job) (increase(akin_tags_total[6h])) >= 50) > 0.2
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of new images are unlike those that the model learnt from. Run akin review."

      - alert: AkinStageSlow
        expr: sum by (job, stage) (rate(akin_stage_seconds_sum[15m])) / sum by (job, stage) (rate(akin_stage_seconds_count[15m])) > 5
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.stage }} stage takes {{ $value | humanizeDuration }} on average.
