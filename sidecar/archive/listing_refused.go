package archive

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio/dicomweb"
)

// Some archives refuse a query that has too many matches, and return none of them. There is then no answer that shows
// where the studies lie, so the query is halved until the archive answers.

const (
	// dayWithoutStudies is a date that no study is likely to have, not even as a placeholder.
	dayWithoutStudies = "19020202"
	// earliestLikelyDate is before the placeholders that are in common use, such as 18581117 and 18991230.
	earliestLikelyDate = "18000101"
	// unlikelyIDCharacter is one that few Patient IDs have.
	unlikelyIDCharacter = "~"
	// smallestSuspectedCap stands in for the size of the answer for all studies, if the archive refuses that query.
	smallestSuspectedCap = 20
)

// mayMeanTooBroad tells whether an archive has refused a query in a way that archives use for too many matches.
// The standard has no status for that, and so each of these has other causes too.
func mayMeanTooBroad(err error) bool {
	return isStatusError(err) || dicomweb.HasStatus(err,
		http.StatusRequestEntityTooLarge, http.StatusBadRequest, http.StatusForbidden, http.StatusUnprocessableEntity)
}

// noteRefusal records that the archive has refused a query as too broad.
func (w *studyWalk) noteRefusal() {
	w.metRefusal = true
	w.LargestAnswer = max(w.LargestAnswer, smallestSuspectedCap)
}

// splitRefused adds narrower queries to the walk, in place of one that the archive has refused.
// If there are none, it says so in page.Incomplete.
func (l *queryLister) splitRefused(ctx context.Context, walk *studyWalk, query studyQuery, page *Changes) error {
	// If the archive also refuses a query without matches, the number of matches was not the cause.
	if _, _, err := l.ask(ctx, studyQuery{From: dayWithoutStudies, To: dayWithoutStudies}); err != nil {
		return fmt.Errorf("the archive refuses even a query for the studies of one day: %w", err)
	}
	walk.noteRefusal()
	query.AfterUID = ""
	query.Offset = 0

	var narrower []studyQuery
	switch {
	case query.selectsAll():
		narrower = query.splitByDate(nil)
	case query.From != query.To && query.IDPrefix == "":
		narrower = query.halveDates(time.Now())
	default:
		var err error
		narrower, err = l.splitRefusedByPatientID(ctx, query)
		if err != nil {
			return err
		}
	}
	if narrower == nil {
		const format = "the archive refuses a query for studies (study date %s), and Akin cannot narrow it"
		page.addGap(fmt.Sprintf(format, cmp.Or(query.keys()[tag.StudyDate], "missing")))
	}
	walk.push(narrower...)
	return nil
}

// halveDates returns queries for the earlier and the later part of a range of dates.
// It first cuts off the dates that are unlikely, and returns nil for a range of only those. Otherwise an archive that
// limits the length of a range would be asked about thousands of years, month by month.
func (q studyQuery) halveDates(now time.Time) []studyQuery {
	// The archive may be in a time zone in which it is tomorrow already.
	latestLikelyDate := now.AddDate(0, 0, 1).Format(dateLayout)
	var endOfEarlier string
	switch {
	case q.To < earliestLikelyDate || q.From > latestLikelyDate:
		return nil
	case q.From < earliestLikelyDate:
		endOfEarlier = addDays(earliestLikelyDate, -1)
	case q.To > latestLikelyDate:
		endOfEarlier = latestLikelyDate
	default:
		from, _ := time.Parse(dateLayout, q.From)
		to, _ := time.Parse(dateLayout, q.To)
		endOfEarlier = from.Add(to.Sub(from) / 2).Format(dateLayout)
	}
	return []studyQuery{{From: q.From, To: endOfEarlier}, {From: addDays(endOfEarlier, 1), To: q.To}}
}

// splitRefusedByPatientID returns queries for each next character of the Patient ID,
// or nil if the archive cannot be asked in that way.
func (l *queryLister) splitRefusedByPatientID(ctx context.Context, query studyQuery) ([]studyQuery, error) {
	if query.ExactID {
		return nil, nil
	}
	withPrefix := func(next string) studyQuery {
		longer := query
		longer.IDPrefix += next
		return longer
	}

	// An archive that refuses even a prefix without matches would refuse each longer one too.
	_, _, err := l.ask(ctx, withPrefix(unlikelyIDCharacter))
	if mayMeanTooBroad(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	// An archive that cannot match on a prefix would seem to hold nothing. So a prefix must be seen to have studies.
	var narrower []studyQuery
	for i, next := range idCharacters {
		matches, _, err := l.ask(ctx, withPrefix(string(next)))
		if err != nil && !mayMeanTooBroad(err) {
			return nil, err
		}
		if err != nil || len(matches) > 0 {
			longerIDs := query
			longerIDs.NextCharacters = idCharacters[i:]
			narrower = append(narrower, longerIDs)
			break
		}
	}
	if query.IDPrefix != "" {
		exactID := query
		exactID.ExactID = true
		narrower = append(narrower, exactID)
	}
	return narrower, nil
}
