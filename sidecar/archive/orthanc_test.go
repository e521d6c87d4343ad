package archive

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/akin/plugin/orthanc"
)

// orthancIndex answers the requests of a listing. Each of its series has one instance, with the series' ID as its UID.
type orthancIndex struct{ series []string }

func (o *orthancIndex) get(_ context.Context, path string) ([]byte, error) {
	request, err := url.Parse(path)
	if err != nil {
		return nil, err
	}
	parts := strings.Split(request.Path, "/")
	switch {
	case strings.HasSuffix(request.Path, "/instances"):
		return fmt.Appendf(nil, `[{"MainDicomTags": {"SOPInstanceUID": %q}}]`, parts[2]), nil
	case request.Path != "/series":
		return []byte("{}"), nil
	}

	query := request.Query()
	since, _ := strconv.Atoi(query.Get("since"))
	limit, _ := strconv.Atoi(query.Get("limit"))
	ids := o.series[min(since, len(o.series)):min(since+limit, len(o.series))]
	if !query.Has("expand") {
		return json.Marshal(ids)
	}
	var expanded []map[string]string
	for _, id := range ids {
		expanded = append(expanded, map[string]string{"ID": id})
	}
	return json.Marshal(expanded)
}

func TestDeletionsBetweenThePagesOfOrthancsListingHideNoOtherSeries(t *testing.T) {
	// The first page has the series from 0 to 199.
	for name, deleted := range map[string]struct{ from, to int }{
		"none":                {},
		"the oldest":          {from: 0, to: 5},
		"the end of the page": {from: 195, to: 205},
	} {
		index := new(orthancIndex)
		for n := range 450 {
			index.series = append(index.series, strconv.Itoa(n))
		}
		a := orthancArchive{feed: orthanc.Feed{Get: index.get}}

		first, cursor, err := a.List(t.Context(), Scope{}, "")
		must(t, err)
		index.series = slices.Delete(index.series, deleted.from, deleted.to)
		listed := first.Stored
		for cursor != "" {
			var page Changes
			page, cursor, err = a.List(t.Context(), Scope{}, cursor)
			must(t, err)
			listed = append(listed, page.Stored...)
		}

		missed := slices.Clone(index.series)
		for _, instance := range listed {
			missed = slices.DeleteFunc(missed, func(id string) bool { return id == instance.SOPInstanceUID })
		}
		if len(missed) > 0 {
			t.Errorf("with %s deleted, the series %v are missed", name, missed)
		}
		if deleted.from == 0 && len(listed) != 450 {
			t.Errorf("with %s deleted, %d are listed", name, len(listed))
		}
	}
}
