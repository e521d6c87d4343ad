package relay

import (
	"cmp"

	"example.com/akin/plugin/event"
)

// remembered is how many of the latest instances are known at least; at most it is twice as many.
const remembered = 5000

// recent knows the UIDs of the instances last published, which Orthanc no longer
// tells when it deletes one. They matter most for an image that Akin is still
// fetching, and so cannot find by Orthanc's ID.
type recent struct{ newer, older map[string]event.Instance }

func (r *recent) add(instance event.Instance) {
	if r.newer == nil || len(r.newer) == remembered {
		r.newer, r.older = map[string]event.Instance{}, r.newer
	}
	r.newer[instance.ArchiveID] = instance
}

// describe returns what is known of an instance, which is its ID at least.
func (r *recent) describe(id string) event.Instance {
	return cmp.Or(r.newer[id], r.older[id], event.Instance{ArchiveID: id})
}
