package event_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/akin/plugin/event"
)

func Example() {
	instance := event.Instance{StudyInstanceUID: "1.2", SeriesInstanceUID: "1.2.3", SOPInstanceUID: "1.2.3.4"}
	subject, body := event.Event{Archive: "main", Kind: event.Stored, Instance: instance}.Marshal()
	fmt.Printf("%s\n%s\n", subject, body)
	// Output:
	// pacs.main.instance.stored
	// {"version":1,"study_instance_uid":"1.2","series_instance_uid":"1.2.3","sop_instance_uid":"1.2.3.4"}
}

func TestMalformedEventNamesItsFault(t *testing.T) {
	const stored = "pacs.a.instance.stored"
	const uids = `"study_instance_uid":"1","series_instance_uid":"2"`
	tooLong := strings.Repeat("1", 129)
	for _, c := range []struct{ subject, body, want string }{
		{"pacs.a.instance.moved", `{}`, "subject"},
		{"pacs.a.series.stored", `{}`, "subject"},
		{stored, `hello`, "JSON"},
		{stored, `{` + uids + `,"sop_instance_uid":"3"}`, "version"},
		{stored, `{"version":2,` + uids + `,"sop_instance_uid":"3"}`, "version"},
		{stored, `{"version":1,` + uids + `}`, "sop_instance_uid is missing"},
		{stored, `{"version":1,"archive_id":"x"}`, "study_instance_uid is missing"},
		{stored, `{"version":1,` + uids + `,"sop_instance_uid":"../Doe"}`, "sop_instance_uid is not a UID"},
		{stored, `{"version":1,` + uids + `,"sop_instance_uid":".."}`, "sop_instance_uid is not a UID"},
		{stored, `{"version":1,` + uids + `,"sop_instance_uid":"` + tooLong + `"}`, "sop_instance_uid is not a UID"},
		{"pacs.a.instance.deleted", `{"version":1}`, "sop_instance_uid is missing"},
	} {
		_, err := event.Parse(c.subject, []byte(c.body))
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "Doe") {
			t.Errorf("%s %s: got %v, want %q", c.subject, c.body, err, c.want)
		}
	}
}

func TestDeletionNeedsOnlyTheArchiveID(t *testing.T) {
	want := event.Event{Archive: "a", Kind: event.Deleted, Instance: event.Instance{ArchiveID: "ab-cd"}}
	got, err := event.Parse(want.Marshal())
	if err != nil || got != want {
		t.Fatalf("got %+v, %v", got, err)
	}
}
