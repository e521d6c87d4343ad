package relay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/plugin/event"
	"example.com/akin/plugin/orthanc"
)

func nthID(n int) string { return orthanc.InstanceID("", "1", "2", fmt.Sprint(n)) }

func openRelay(t *testing.T, dir string, host Host) *Relay {
	t.Helper()
	r, err := Open(Config{Archive: "main", SpoolDirectory: dir}, host)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	return r
}

func TestTheSpoolOutlastsDamageFailuresAndLateArrivals(t *testing.T) {
	dir := t.TempDir()
	whole := nthID(0) + "\n"
	zeroed := strings.Repeat("\x00", recordSize)
	torn := nthID(-1)[:20]
	testrig.WriteFile(t, dir, "akin-deletions", []byte(whole+zeroed+torn))
	s := openRelay(t, dir, Host{}).spool
	want := []string{nthID(0)}
	add := func() {
		id := nthID(len(want))
		want = append(want, id)
		if err := s.add(id); err != nil {
			t.Fatal(err)
		}
	}
	add()

	// send fails now and then, and at first adds records faster than it takes them.
	var got []string
	calls := 0
	errRefused := errors.New("refused")
	send := func(id string) error {
		calls++
		if calls%250 == 0 {
			return errRefused
		}
		if len(want) < 3*spoolBatch {
			add()
			add()
		}
		got = append(got, id)
		return nil
	}
	for {
		more, err := s.drain(send)
		if !more && !errors.Is(err, errRefused) {
			break
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("sent %d of %d, or out of order", len(got), len(want))
	}
	left := openRelay(t, dir, Host{}).spool.size
	if left != 0 {
		t.Errorf("%d bytes would be sent again", left)
	}
}

func TestTheCursorIsFixedBeforeTheFirstStore(t *testing.T) {
	const atEnd = `{"Archive":"main","Position":9}`
	for before, want := range map[string]string{
		"":                                 atEnd,
		"not JSON":                         atEnd,
		`{"Archive":"other","Position":3}`: atEnd,
		`{"Archive":"main","Position":3}`:  `{"Archive":"main","Position":3}`,
	} {
		saved := before
		end := 8 // The log grows at each look, so a cursor that was set twice would be at 10.
		r := openRelay(t, t.TempDir(), Host{
			Get: func(context.Context, string) ([]byte, error) {
				end++
				return fmt.Appendf(nil, `{"Last": %d}`, end), nil
			},
			Property: func(int32) (string, error) { return saved, nil },
			SetProperty: func(_ int32, value string) error {
				saved = value
				return nil
			},
			Warn: func(string) {},
		})
		r.Storing()
		r.Storing()
		if saved != want {
			t.Errorf("%s became %s", before, saved)
		}
	}
}

func TestAPanicIsLoggedOnceAndOutlasted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var log []string
	rounds := 0
	r := openRelay(t, t.TempDir(), Host{
		Property: func(int32) (string, error) {
			rounds++
			if rounds == 3 {
				cancel()
			}
			panic("out of order")
		},
		Warn: func(message string) { log = append(log, message) },
	})
	r.Run(ctx)
	if len(log) != 1 || !strings.Contains(log[0], "a fault in the plugin: out of order") {
		t.Errorf("the log is %q", log)
	}
}

func TestRecentInstancesAreBounded(t *testing.T) {
	var r recentInstances
	const count = 2*generationSize + 1
	for n := range count {
		r.add(event.Instance{ArchiveID: nthID(n), SOPInstanceUID: "1"})
	}
	if got := r.describe(nthID(count - generationSize)); got.SOPInstanceUID != "1" {
		t.Errorf("a recent instance is %+v", got)
	}
	if got := r.describe(nthID(0)); got != (event.Instance{ArchiveID: nthID(0)}) {
		t.Errorf("the oldest instance is %+v", got)
	}
}
