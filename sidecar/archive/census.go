package archive

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dimse"
	"example.com/akin/plugin/event"
)

const (
	// mostMatches is Akin's own cap on an answer.
	mostMatches = 10_000
	// A page of a listing ends after so many studies, or so many queries for studies.
	pageStudies, pageQueries = 50, 200
)

// match is the keys of a query, or one result. Several values are joined by backslashes.
type match map[tag.Tag]string

func (m match) with(t tag.Tag, value string) match {
	m = maps.Clone(m)
	m[t] = value
	return m
}

// answered picks the query's attributes from a result.
func (m match) answered(texts func(tag.Tag) []string) match {
	result := match{}
	for t := range m {
		result[t] = strings.Join(texts(t), `\`)
	}
	return result
}

func (m match) number(t tag.Tag) int {
	n, _ := strconv.Atoi(strings.TrimSpace(m[t]))
	return n
}

// census lists an archive through hierarchical queries, by QIDO-RS or C-FIND alike.
type census struct {
	// find tells of a cap only where the archive does, and many do not.
	find func(ctx context.Context, level dimse.Level, keys match) (found []match, capped bool, err error)
	// unfinished saves asking again for the studies of a cell that spans pages.
	unfinished atomic.Pointer[cellStudies]
}

type cellStudies struct {
	cell
	studies []match
}

// List implements [Archive]. Its cursor is a [search].
func (c *census) List(ctx context.Context, scope Scope, cursor string) (page Changes, next string, err error) {
	s := newSearch(scope)
	if cursor != "" {
		s = new(search)
		saved, err := base64.RawURLEncoding.DecodeString(cursor)
		if err = cmp.Or(err, json.Unmarshal(saved, s)); err != nil {
			return page, "", fmt.Errorf("the cursor is not one of this kind of archive: %w", err)
		}
	}
	for queries, listed := 0, 0; len(s.Cells) > 0 && queries < pageQueries && listed < pageStudies; queries++ {
		at := s.pop()
		depth := len(s.Cells)
		var studies []match
		if saved := c.unfinished.Load(); saved != nil && saved.cell == at {
			studies = saved.studies
		} else if studies, err = c.explore(ctx, s, at, &page); err != nil {
			return Changes{}, "", err
		}
		// A cell that was split is not asked for again, so what is left of it must go on this page.
		if room := pageStudies - listed; len(studies) > room && len(s.Cells) == depth {
			at.After = studies[room-1][tag.StudyInstanceUID]
			s.Cells = append(s.Cells, at)
			c.unfinished.Store(&cellStudies{at, studies[room:]})
			studies = studies[:room]
		}
		for _, study := range studies {
			if err := c.instances(ctx, scope, study, &page); err != nil && Patience(err) == Forever {
				return Changes{}, "", err
			} else if err != nil { // one study must not hide the others
				page.Incomplete = append(page.Incomplete, fmt.Sprintf("study %s could not be listed: %v", study[tag.StudyInstanceUID], err))
			}
		}
		listed += len(studies)
	}
	if len(s.Cells) == 0 {
		return page, "", nil
	}
	saved, err := json.Marshal(s)
	return page, base64.RawURLEncoding.EncodeToString(saved), err
}

// instances adds those of a study to a page.
func (c *census) instances(ctx context.Context, scope Scope, study match, page *Changes) error {
	if !slices.ContainsFunc(strings.Split(study[tag.ModalitiesInStudy], `\`), scope.hasModality) {
		return nil
	}
	uid := study[tag.StudyInstanceUID]
	series, whole, err := c.children(ctx, dimse.Series, study.number(tag.NumberOfStudyRelatedSeries), tag.SeriesInstanceUID, tag.SeriesNumber,
		match{tag.StudyInstanceUID: uid, tag.SeriesInstanceUID: "", tag.Modality: "", tag.NumberOfSeriesRelatedInstances: ""})
	if err != nil {
		return err
	}
	for _, one := range series {
		if !scope.hasModality(one[tag.Modality]) {
			continue
		}
		i := event.Instance{StudyInstanceUID: uid, SeriesInstanceUID: one[tag.SeriesInstanceUID]}
		images, all, err := c.children(ctx, dimse.Image, one.number(tag.NumberOfSeriesRelatedInstances), tag.SOPInstanceUID, tag.InstanceNumber,
			uniqueKeys(i).with(tag.SOPClassUID, ""))
		if err != nil {
			return err
		}
		for _, image := range images {
			if i.SOPInstanceUID, i.SOPClassUID = image[tag.SOPInstanceUID], image[tag.SOPClassUID]; !dicomio.ValidUID(i.SOPClassUID) {
				i.SOPClassUID = ""
			}
			page.Stored = append(page.Stored, i)
		}
		whole = whole && all
	}
	if !whole {
		page.Incomplete = append(page.Incomplete, "study "+uid+" has more series or instances than the archive lists")
	}
	return nil
}

// children returns the series of a study, or the instances of a series, and whether that is all of them.
// Where an answer falls short of the count that the parent gave, it asks number by number.
func (c *census) children(ctx context.Context, level dimse.Level, count int, uid, number tag.Tag, keys match) ([]match, bool, error) {
	byUID, malformed := map[string]match{}, false
	ask := func(keys match) (fresh int, capped bool, err error) {
		found, capped, err := c.find(ctx, level, keys)
		before := len(byUID)
		for _, m := range found {
			if dicomio.ValidUID(m[uid]) {
				byUID[m[uid]] = m
			} else {
				malformed = true
			}
		}
		return len(byUID) - before, capped, err
	}
	_, capped, err := ask(keys)
	short := func() bool { return len(byUID) < count || (capped && count == 0) }
	// Numbers that the first answer had bring nothing new, and there may be gaps.
	for n, misses, patience := 0, 0, len(byUID)+100; err == nil && short() && misses < patience; n++ {
		var fresh int
		if fresh, _, err = ask(keys.with(number, strconv.Itoa(n))); fresh == 0 {
			misses++
		}
	}
	return sortedBy(uid, slices.Collect(maps.Values(byUID))), !short() && !malformed, err
}

func sortedBy(t tag.Tag, matches []match) []match {
	slices.SortFunc(matches, func(a, b match) int { return cmp.Compare(a[t], b[t]) })
	return matches
}
