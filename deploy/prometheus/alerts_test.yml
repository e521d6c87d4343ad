# Each case has a series that must fire its alert, and a like one that must not.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: a node that is down fires, and one that restarts does not
    interval: 1m
    input_series:
      - {series: 'up{job="akin", instance="down"}', values: 0x10}
      - {series: 'up{job="akin", instance="restarting"}', values: 1x7 0x2}
    alert_rule_test:
      - alertname: AkinDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {job: akin, instance: down, severity: critical}
            exp_annotations: &down {summary: "Akin does not answer, or is not scraped. Read its log."}

  - name: a job without targets is not taken for healthy
    interval: 1m
    alert_rule_test:
      - alertname: AkinDown
        eval_time: 10m
        exp_alerts: [{exp_labels: {job: akin, severity: critical}, exp_annotations: *down}]

  - name: an archive's trouble fires once, however many nodes tell of it
    interval: 1m
    input_series:
      - {series: 'akin_archive_faults{archive="bad", instance="a"}', values: 1x90}
      - {series: 'akin_archive_faults{archive="bad", instance="b"}', values: 1x90}
      - {series: 'akin_archive_faults{archive="restarted"}', values: 0x85 1x4}
      - {series: 'akin_oldest_event_age_seconds{archive="bad"}', values: 0+60x90}
      - {series: 'akin_oldest_event_age_seconds{archive="busy"}', values: 120x90}
      - {series: 'akin_events_waiting{archive="bad"}', values: 2000+10x90}
      - {series: 'akin_events_waiting{archive="draining"}', values: 9000-10x90}
      - {series: 'akin_reports_pending{archive="bad"}', values: 1+1x90}
      - {series: 'akin_reports_pending{archive="busy"}', values: 3x19 2x19 4x19 1x19 2x10}
      - {series: 'akin_reports_pending{archive="idle"}', values: 0x90}
      - {series: 'akin_failures{archive="bad"}', values: 5x70 17x19}
      - {series: 'akin_failures{archive="old"}', values: 500x90}
      - {series: 'akin_images{archive="bad"}', values: 1000x60 700x29}
      - {series: 'akin_images{archive="pruned"}', values: 1000x60 950x29}
      - {series: 'akin_images{archive="trial"}', values: 20x60 0x29}
    alert_rule_test:
      - alertname: AkinArchiveFault
        eval_time: 90m
        exp_alerts:
          - exp_labels: &bad {archive: bad, severity: warning}
            exp_annotations: {summary: Akin cannot work with the archive bad. Run akin doctor.}
      - alertname: AkinEventsLate
        eval_time: 90m
        exp_alerts:
          - exp_labels: *bad
            exp_annotations: {summary: An event from bad has waited 1h 30m 0s. Run akin status.}
      - alertname: AkinBacklogGrowing
        eval_time: 90m
        exp_alerts:
          - exp_labels: *bad
            exp_annotations: {summary: Events from bad come faster than Akin handles them. Add cores or workers.}
      - alertname: AkinReportsStuck
        eval_time: 90m
        exp_alerts:
          - exp_labels: *bad
            exp_annotations: {summary: Reports are not reaching bad. Run akin status.}
      - alertname: AkinFailuresRising
        eval_time: 90m
        exp_alerts:
          - exp_labels: *bad
            exp_annotations: {summary: 12 objects from bad failed within an hour. Run akin failures list.}
      - alertname: AkinImagesVanishing
        eval_time: 90m
        exp_alerts:
          - exp_labels: *bad
            exp_annotations: {summary: Over a tenth of the images of bad left the catalogue within a day. Check that the archive deleted them.}

  - name: a missing model, strange images and a slow stage fire, but not at a quiet site
    interval: 1m
    input_series:
      - {series: 'akin_model_loaded{job="bad"}', values: 0x420}
      - {series: 'akin_model_loaded{job="quiet"}', values: 0x300 1x119}
      - {series: 'akin_tags_total{job="bad", outcome="unfamiliar"}', values: 0+1x420}
      - {series: 'akin_tags_total{job="bad", outcome="confident"}', values: 0+3x420}
      - {series: 'akin_tags_total{job="good", outcome="unfamiliar"}', values: 0+1x420}
      - {series: 'akin_tags_total{job="good", outcome="unsure"}', values: 0+9x420}
      - {series: 'akin_tags_total{job="quiet", outcome="unfamiliar"}', values: 0x200 3x219}
      - {series: 'akin_stage_seconds_sum{job="bad", stage="fetch"}', values: 0+32x420}
      - {series: 'akin_stage_seconds_count{job="bad", stage="fetch"}', values: 0+4x420}
      - {series: 'akin_stage_seconds_sum{job="bad", stage="decode"}', values: 0+1x420}
      - {series: 'akin_stage_seconds_count{job="bad", stage="decode"}', values: 0+4x420}
      - {series: 'akin_stage_seconds_sum{job="quiet", stage="fetch"}', values: 60x420}
      - {series: 'akin_stage_seconds_count{job="quiet", stage="fetch"}', values: 3x420}
    alert_rule_test:
      - alertname: AkinNoModel
        eval_time: 7h
        exp_alerts:
          - exp_labels: {job: bad, severity: info}
            exp_annotations: {summary: "Akin has no model, and tags nothing. Run akin status."}
      - alertname: AkinUnfamiliarImages
        eval_time: 7h
        exp_alerts:
          - exp_labels: {job: bad, severity: warning}
            exp_annotations: {summary: 25% of new images are unlike those that the model learnt from. Run akin review.}
      - alertname: AkinStageSlow
        eval_time: 7h
        exp_alerts:
          - exp_labels: {job: bad, stage: fetch, severity: warning}
            exp_annotations: {summary: The fetch stage takes 8s on average.}

  - name: a destination that is down or refuses deliveries fires, but not one that was restarted
    interval: 1m
    input_series:
      - {series: 'akin_destination_failing{destination="webhook/down"}', values: 1x30}
      - {series: 'akin_deliveries_failed{destination="webhook/down"}', values: 0x30}
      - {series: 'akin_destination_failing{destination="webhook/refusing"}', values: 0x30}
      - {series: 'akin_deliveries_failed{destination="webhook/refusing"}', values: 2x30}
      - {series: 'akin_destination_failing{destination="webhook/restarted"}', values: 0x25 1x4}
      - {series: 'akin_deliveries_failed{destination="webhook/restarted"}', values: 0x30}
    alert_rule_test:
      - alertname: AkinDestinationFault
        eval_time: 30m
        exp_alerts:
          - exp_labels: {destination: webhook/down, severity: warning}
            exp_annotations: {summary: Deliveries do not reach webhook/down. Run akin status.}
          - exp_labels: {destination: webhook/refusing, severity: warning}
            exp_annotations: {summary: Deliveries do not reach webhook/refusing. Run akin status.}
