package relay

import (
	"cmp"

	"example.com/akin/plugin/event"
)

// generationSize is how many of the latest instances are always remembered. At most twice as many are.
const generationSize = 5000

// recentInstances remembers the UIDs of the instances last published, which Orthanc no longer
// tells when it deletes one. They matter most for an image that Akin is still
// fetching, and so cannot find by Orthanc's ID.
//
// It has two generations, both keyed by Orthanc's ID. When the newer is full, it replaces the older.
type recentInstances struct {
	newer map[string]event.Instance
	older map[string]event.Instance
}

func (r *recentInstances) add(instance event.Instance) {
	if r.newer == nil || len(r.newer) == generationSize {
		r.older = r.newer
		r.newer = map[string]event.Instance{}
	}
	r.newer[instance.ArchiveID] = instance
}

// describe returns what is known of an instance, which is its ID at least.
func (r *recentInstances) describe(id string) event.Instance {
	return cmp.Or(r.newer[id], r.older[id], event.Instance{ArchiveID: id})
}
