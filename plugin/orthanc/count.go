package orthanc

import "context"

// Count is how many instances Orthanc held at one moment.
type Count struct {
	Instances int64
	// Unread is how many of them the log has after a cursor.
	Unread int64
	// Exact is false if instances arrived during the count, or if more than a page of the log is unread.
	Exact bool
}

// Count counts Orthanc's instances. The log tells of no deletion, but a reader can infer one:
// Instances less Unread then grows by less than the arrivals that it has read.
func (f Feed) Count(ctx context.Context, cursor int64) (Count, error) {
	before, err := f.changesAfter(ctx, cursor, pageSize)
	if err != nil {
		return Count{}, err
	}
	var statistics struct{ CountInstances int64 }
	if err := f.Get.decode(ctx, "/statistics", &statistics); err != nil {
		return Count{}, err
	}
	after, err := f.changesAfter(ctx, cursor, pageSize)
	if err != nil {
		return Count{}, err
	}
	unread := countArrivals(after.Changes)
	return Count{
		Instances: statistics.CountInstances,
		Unread:    int64(unread),
		Exact:     after.Done && unread == countArrivals(before.Changes),
	}, nil
}

func countArrivals(stretch []Change) int {
	arrivals := 0
	for _, change := range stretch {
		if change.ChangeType == instanceArrived {
			arrivals++
		}
	}
	return arrivals
}
