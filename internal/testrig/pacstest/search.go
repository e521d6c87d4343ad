package pacstest

import (
	"slices"
	"strconv"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dimse"
)

// query is a search by QIDO-RS or C-FIND.
type query struct {
	level dimse.Level
	// matching has the values to match, the UIDs of the levels above included.
	matching map[tag.Tag]string
	// returned has the attributes that are asked for without a value.
	returned []tag.Tag
}

// match has the values of the attributes of one study, series or instance.
type match map[tag.Tag][]string

var uidTags = map[dimse.Level]tag.Tag{
	dimse.Study:  tag.StudyInstanceUID,
	dimse.Series: tag.SeriesInstanceUID,
	dimse.Image:  tag.SOPInstanceUID,
}

// entity is the objects of one study, series or instance.
type entity []*object

// search returns the entities that match a query, newest first, or false if there are more than the dialect allows.
func (a *Archive) search(q query, offset, limit int) (matches []match, allowed bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	var uids []string
	entities := map[string]entity{}
	for _, held := range slices.Backward(a.objects) {
		if held.rejected || !a.dialect.matches(held, q) {
			continue
		}
		uid := held.Text(uidTags[q.level])
		if entities[uid] == nil {
			uids = append(uids, uid)
		}
		entities[uid] = append(entities[uid], held)
	}
	hasUniqueKey := q.matching[tag.StudyInstanceUID] != "" || strings.Trim(q.matching[tag.PatientID], "*") != ""
	if a.dialect.QueryMaximum > 0 && len(uids) > a.dialect.QueryMaximum && !hasUniqueKey {
		return nil, false
	}

	uids = uids[min(offset, len(uids)):]
	if limit > 0 {
		uids = uids[:min(limit, len(uids))]
	}
	for _, uid := range uids {
		matches = append(matches, a.dialect.describe(entities[uid], q))
	}
	return matches, true
}

func (d Dialect) matches(held *object, q query) bool {
	for key, wanted := range q.matching {
		if !d.matchesValue(key, wanted, held.Text(key)) {
			return false
		}
	}
	return true
}

func (d Dialect) matchesValue(key tag.Tag, wanted, value string) bool {
	if from, to, isRange := strings.Cut(wanted, "-"); isRange && key == tag.StudyDate {
		return value != "" && value >= from && (to == "" || value <= to)
	}
	if prefix, hasWildcard := strings.CutSuffix(wanted, "*"); hasWildcard && d.wildcards {
		return strings.HasPrefix(value, prefix)
	}
	return value == wanted
}

// describe returns the attributes of an entity that a query names.
func (d Dialect) describe(e entity, q query) match {
	keys := append([]tag.Tag{uidTags[q.level]}, q.returned...)
	for key := range q.matching {
		keys = append(keys, key)
	}
	described := match{}
	for _, key := range keys {
		if !slices.Contains(d.neverReturned, key) {
			described[key] = e.values(key)
		}
	}
	return described
}

func (e entity) values(key tag.Tag) []string {
	switch key {
	case tag.ModalitiesInStudy:
		return e.distinct(tag.Modality)
	case tag.NumberOfStudyRelatedSeries:
		return []string{strconv.Itoa(len(e.distinct(tag.SeriesInstanceUID)))}
	case tag.NumberOfStudyRelatedInstances, tag.NumberOfSeriesRelatedInstances:
		return []string{strconv.Itoa(len(e))}
	}
	oldest := e[len(e)-1]
	return oldest.Texts(key)
}

func (e entity) distinct(key tag.Tag) []string {
	var values []string
	for _, held := range e {
		values = append(values, held.Text(key))
	}
	slices.Sort(values)
	return slices.Compact(values)
}
