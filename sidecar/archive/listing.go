package archive

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dicomio/dicomweb"
	"example.com/akin/dimse"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/ingest/intake"
)

const (
	// maxMatches is Akin's own cap on the answer to one query.
	maxMatches = 10_000
	// A page of a listing ends after so many studies, or after so many queries for studies.
	maxStudiesPerPage = 50
	maxQueriesPerPage = 200
	// maxNumberGaps is how many unused series or instance numbers are tried before a study counts as incomplete.
	maxNumberGaps = 100
)

// findFunc runs one C-FIND or QIDO-RS query. It reports that the answer was capped only if the archive says so,
// or if the answer reaches maxMatches. Many archives cap their answers silently.
type findFunc func(ctx context.Context, level dimse.Level, keys attributes) (found []attributes, capped bool, err error)

// queryLister lists an archive through hierarchical queries: for studies, their series, and then their instances.
type queryLister struct {
	find findFunc
	// qido is nil unless find searches by QIDO-RS.
	qido *qidoSearch
	// leftover caches the rest of an answer that did not fit on the last page, so that the next need not ask again.
	leftover atomic.Pointer[leftoverStudies]
}

// leftoverStudies is the part of a query's answer that has yet to be listed.
type leftoverStudies struct {
	query   studyQuery
	studies []attributes
}

// List implements [Archive]. Its cursor is an encoded [studyWalk].
func (l *queryLister) List(ctx context.Context, scope Scope, cursor string) (page Changes, next string, err error) {
	walk := newStudyWalk(scope)
	if cursor != "" {
		walk, err = decodeCursor(cursor)
		if err != nil {
			return Changes{}, "", fmt.Errorf("the cursor is not one of this kind of archive: %w", err)
		}
	}
	listed := 0
	for queries := 0; !walk.done() && queries < maxQueriesPerPage && listed < maxStudiesPerPage; queries++ {
		studies, err := l.nextStudies(ctx, walk, maxStudiesPerPage-listed, &page)
		if err != nil {
			return Changes{}, "", err
		}
		for _, study := range studies {
			err := l.listInstances(ctx, scope, study, &page)
			if isOutage(err) {
				return Changes{}, "", err
			}
			if err != nil {
				// A study that the archive cannot answer for must not keep the others from being listed.
				gap := fmt.Sprintf("study %s could not be listed: %v", study[tag.StudyInstanceUID], err)
				page.Incomplete = append(page.Incomplete, gap)
				page.FailedStudies++
			}
		}
		listed += len(studies)
	}
	if walk.done() {
		return page, "", nil
	}
	next, err = walk.encodeCursor()
	return page, next, err
}

// nextStudies runs the next query of a walk. If that finds more studies than limit, it returns
// the first ones, and puts the query back so that the next page goes on after them.
func (l *queryLister) nextStudies(
	ctx context.Context,
	walk *studyWalk,
	limit int,
	page *Changes,
) ([]attributes, error) {
	query := walk.pop()
	pendingBefore := len(walk.Pending)

	var studies []attributes
	cached := l.leftover.Load()
	if cached != nil && cached.query == query {
		studies = cached.studies
	} else {
		var err error
		studies, err = l.findStudies(ctx, walk, query, page)
		if err != nil {
			return nil, err
		}
	}

	// A query that was split is not asked again, so all that it returned must go on this page.
	wasSplit := len(walk.Pending) != pendingBefore
	if wasSplit || len(studies) <= limit {
		return studies, nil
	}
	query.AfterUID = studies[limit-1][tag.StudyInstanceUID]
	walk.push(query)
	l.leftover.Store(&leftoverStudies{query: query, studies: studies[limit:]})
	return studies[:limit], nil
}

// listInstances adds to a page the instances of a study that have a modality in the scope.
// If study has a Modality, the archive is asked only for the series that have it.
func (l *queryLister) listInstances(ctx context.Context, scope Scope, study attributes, page *Changes) error {
	modalities := strings.Split(study[tag.ModalitiesInStudy], `\`)
	studyUID := study[tag.StudyInstanceUID]
	if !slices.ContainsFunc(modalities, scope.isWorthQuery) {
		page.leaveOut("study "+studyUID, intake.SkipModality(strings.Join(modalities, ", ")))
		return nil
	}
	allSeries, complete, err := l.findChildren(ctx, page, childQuery{
		level: dimse.Series,
		keys: attributes{
			tag.StudyInstanceUID:               studyUID,
			tag.SeriesInstanceUID:              "",
			tag.Modality:                       study[tag.Modality],
			tag.NumberOfSeriesRelatedInstances: "",
		},
		uidTag:    tag.SeriesInstanceUID,
		numberTag: tag.SeriesNumber,
		expected:  study.number(tag.NumberOfStudyRelatedSeries),
	})
	if err != nil {
		return err
	}
	for _, series := range allSeries {
		if !page.admitSeries(scope, series[tag.SeriesInstanceUID], series[tag.Modality]) {
			continue
		}
		parent := event.Instance{StudyInstanceUID: studyUID, SeriesInstanceUID: series[tag.SeriesInstanceUID]}
		images, seriesComplete, err := l.findChildren(ctx, page, childQuery{
			level:     dimse.Image,
			keys:      uniqueKeys(parent).with(tag.SOPClassUID, ""),
			uidTag:    tag.SOPInstanceUID,
			numberTag: tag.InstanceNumber,
			expected:  series.number(tag.NumberOfSeriesRelatedInstances),
		})
		if err != nil {
			return err
		}
		for _, image := range images {
			instance := parent
			instance.SOPInstanceUID = image[tag.SOPInstanceUID]
			if dicomio.ValidUID(image[tag.SOPClassUID]) {
				instance.SOPClassUID = image[tag.SOPClassUID]
			}
			page.Stored = append(page.Stored, instance)
		}
		complete = complete && seriesComplete
	}
	if !complete {
		page.Incomplete = append(page.Incomplete, "study "+studyUID+" has more series or instances than the archive lists")
	}
	return nil
}

// ReportsIn implements [Archive] by one query for the study's series of reports, and one more for each such series.
// A single query would have to be relational, which not every archive supports.
func (l *queryLister) ReportsIn(ctx context.Context, studyUID string) ([]event.Instance, error) {
	if !dicomio.SafeUID(studyUID) {
		return nil, errMalformedStudyUID
	}
	var page Changes
	onlyReports := Scope{Modalities: []string{reportModality}}
	study := attributes{tag.StudyInstanceUID: studyUID, tag.Modality: reportModality}
	if err := l.listInstances(ctx, onlyReports, study, &page); err != nil {
		return nil, err
	}
	if len(page.Incomplete) > 0 {
		return nil, errors.New("looking for reports: " + page.Incomplete[0])
	}
	return page.Stored, nil
}

// childQuery asks for the series of a study, or for the instances of a series.
type childQuery struct {
	level dimse.Level
	keys  attributes
	// uidTag and numberTag are the attributes that identify and number a child at this level.
	uidTag, numberTag tag.Tag
	// expected is how many children the parent says that it has, or 0 if it does not say.
	expected int
}

// findChildren returns the matches of a query in the order of their UIDs, and whether that is all of them.
// If the answer has fewer than expected, it asks for them one by one, by Series Number or Instance Number.
func (l *queryLister) findChildren(ctx context.Context, page *Changes, query childQuery) ([]attributes, bool, error) {
	byUID := map[string]attributes{}
	sawMalformedUID := false
	collect := func(found []attributes) {
		for _, match := range found {
			uid := match[query.uidTag]
			if dicomio.SafeUID(uid) {
				byUID[uid] = match
			} else {
				sawMalformedUID = true
				page.leaveOutUnsafe(uid)
			}
		}
	}

	found, capped, err := l.find(ctx, query.level, query.keys)
	if err != nil {
		return nil, false, err
	}
	collect(found)
	someMissing := func() bool {
		if query.expected == 0 {
			return capped
		}
		return len(byUID) < query.expected
	}

	// A miss is a number that brings nothing new: either the first answer had it, or it is not in use.
	maxMisses := len(byUID) + maxNumberGaps
	misses := 0
	for number := 0; someMissing() && misses < maxMisses; number++ {
		found, _, err := l.find(ctx, query.level, query.keys.with(query.numberTag, strconv.Itoa(number)))
		if dicomweb.HasStatus(err, http.StatusBadRequest) {
			// Azure, Google and AWS do not match on these numbers.
			break
		}
		if err != nil {
			return nil, false, err
		}
		before := len(byUID)
		collect(found)
		if len(byUID) == before {
			misses++
		}
	}

	children := slices.Collect(maps.Values(byUID))
	sortBy(query.uidTag, children)
	complete := !someMissing() && !sawMalformedUID
	return children, complete, nil
}
