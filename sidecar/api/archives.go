package api

import (
	"maps"
	"net/http"
	"slices"

	"example.com/akin/sidecar/ingest"
)

// archivePath starts the path of every operation on one archive.
const archivePath = Prefix + "/archives/{archive}"

// NamedArchive is the parameter that names a configured archive.
type NamedArchive struct {
	Archive string `path:"archive" minLength:"1"`
}

// visibleArchives returns the sorted names of the configured archives that the caller may see.
// If a name is given, it returns at most that one.
func (c *call) visibleArchives(only string) []string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(c.Config.Archives)) {
		if c.Sees(name) && (only == "" || only == name) {
			names = append(names, name)
		}
	}
	return names
}

// findLanes returns the lane of the named archive, or for "" those of all that the caller may see.
func (c *call) findLanes(archive string) ([]*ingest.Lane, error) {
	var lanes []*ingest.Lane
	for _, name := range c.visibleArchives(archive) {
		lanes = append(lanes, c.Ingest.Lane(name))
	}
	if archive != "" && lanes == nil {
		return nil, unknownArchive(http.StatusNotFound, archive)
	}
	return lanes, nil
}

func (c *call) findLane(in NamedArchive) (*ingest.Lane, error) {
	lanes, err := c.findLanes(in.Archive)
	if err != nil {
		return nil, err
	}
	return lanes[0], nil
}

func unknownArchive(status int, name string) error {
	return problemf(status, "no archive named %.48q is configured", name)
}
