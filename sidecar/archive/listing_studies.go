package archive

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dimse"
)

const (
	// reservedCharacters cannot be matched literally in a query: they are wildcards, or separate the values of a list.
	reservedCharacters = `*?\,`
	// offsetOverlap is how many matches are asked for twice, in case deletions have shifted the others meanwhile.
	offsetOverlap = 100
	// idCharacters are tried after a prefix of a Patient ID. They are printable ASCII, less the reserved characters.
	idCharacters = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz !\"#$%&'()+-./:;<=>@[]^_`{|}~"
)

// findStudies returns the studies that a query selects, in the order of their UIDs. If the query is refused
// or may be capped, it adds narrower ones to the walk instead, and returns only the studies that those will not find.
// Where studies may be missed all the same, it says so in page.Incomplete.
func (l *queryLister) findStudies(
	ctx context.Context, walk *studyWalk, query studyQuery, page *Changes,
) ([]attributes, error) {
	if walk.LargestAnswer == 0 && !query.selectsAll() && !l.qido.enforcesLimit() {
		// Only a comparison with the answer for all studies shows whether a narrower one has reached a silent cap.
		all, _, err := l.ask(ctx, studyQuery{})
		switch {
		case mayMeanTooBroad(err):
			walk.noteRefusal()
		case err != nil:
			return nil, err
		default:
			walk.LargestAnswer = len(all)
		}
	}
	found, capped, err := l.ask(ctx, query)
	if mayMeanTooBroad(err) {
		return nil, l.splitRefused(ctx, walk, query, page)
	}
	if err != nil {
		return nil, err
	}
	walk.LargestAnswer = max(walk.LargestAnswer, len(found))

	// Orthanc caps its candidates before it compares the case of letters,
	// so its empty answer for a prefix of a Patient ID may wrongly claim a cap.
	reportedCap := capped && (len(found) > 0 || query.IDPrefix == "")
	possibleSilentCap := len(found) == walk.LargestAnswer && len(found) > 1 && !l.qido.enforcesLimit()
	studies := found
	if reportedCap || possibleSilentCap {
		studies, err = l.split(ctx, walk, query, found, page)
		if err != nil {
			return nil, err
		}
	}

	for _, study := range found {
		if uid := study[tag.StudyInstanceUID]; !dicomio.SafeUID(uid) {
			page.leaveOutUnsafe(uid)
		}
	}
	studies = slices.DeleteFunc(slices.Clone(studies), func(study attributes) bool {
		alreadyListed := study[tag.StudyInstanceUID] <= query.AfterUID
		return alreadyListed || !query.accepts(study)
	})
	sortBy(tag.StudyInstanceUID, studies)
	return studies, nil
}

// ask sends one query for studies.
func (l *queryLister) ask(ctx context.Context, query studyQuery) (found []attributes, capped bool, err error) {
	if query.Offset > 0 && l.qido != nil {
		return l.qido.findFrom(ctx, dimse.Study, query.keys(), query.Offset)
	}
	return l.find(ctx, dimse.Study, query.keys())
}

// split adds narrower queries to the walk, in place of one whose answer may be capped.
// It returns the studies of that answer which the narrower queries will not find.
func (l *queryLister) split(
	ctx context.Context, walk *studyWalk, query studyQuery, found []attributes, page *Changes,
) ([]attributes, error) {
	query.AfterUID = ""
	narrower := query.splitByDate(found)
	if narrower != nil {
		walk.push(narrower...)
		return nil, nil
	}

	if len(found) >= maxMatches && l.qido.enforcesLimit() {
		// The cap was Akin's own, so the rest can be had by offset. Azure and Google match no prefix of a Patient ID.
		query.Offset += len(found) - offsetOverlap
		walk.push(query)
		return found, nil
	}

	query.Offset = 0
	narrower, unreachable, err := l.splitByPatientID(ctx, query, found)
	if err != nil {
		return nil, err
	}
	walk.push(narrower...)
	if narrower == nil || len(unreachable) > 0 {
		dates := cmp.Or(query.keys()[tag.StudyDate], "missing")
		const format = "an answer of %d studies (study date %s) may be capped, and Patient IDs cannot narrow it"
		page.addGap(fmt.Sprintf(format, len(found), dates))
	}
	return unreachable, nil
}

// splitByDate returns queries for the days before, on and after the median date of the studies that were found.
// The latest comes last, so that the walk asks it first. The result is nil if dates cannot narrow the query.
func (q studyQuery) splitByDate(found []attributes) []studyQuery {
	if q.selectsAll() {
		return []studyQuery{{Undated: true}, {From: firstDate, To: lastDate}}
	}
	if q.From == q.To || q.IDPrefix != "" {
		return nil
	}
	var dates []string
	for _, study := range found {
		if q.accepts(study) {
			dates = append(dates, study[tag.StudyDate])
		}
	}
	if len(dates) == 0 {
		return nil
	}
	slices.Sort(dates)
	median := dates[len(dates)/2]

	var narrower []studyQuery
	if q.From < median {
		narrower = append(narrower, studyQuery{From: q.From, To: addDays(median, -1)})
	}
	narrower = append(narrower, studyQuery{From: median, To: median})
	if median < q.To {
		narrower = append(narrower, studyQuery{From: addDays(median, 1), To: q.To})
	}
	return narrower
}

// addDays shifts a valid DICOM date.
func addDays(date string, days int) string {
	day, _ := time.Parse(dateLayout, date)
	return day.AddDate(0, 0, days).Format(dateLayout)
}

// splitByPatientID returns queries for each next character of the Patient ID, and the studies
// among those found that none of these queries can reach.
//
// An archive that cannot match on a prefix would seem to hold nothing. So each longer prefix that
// is known to have a study is tried first, to see whether the archive returns anything for it.
func (l *queryLister) splitByPatientID(
	ctx context.Context, query studyQuery, found []attributes,
) (narrower []studyQuery, unreachable []attributes, err error) {
	archiveIgnoredPrefix := slices.ContainsFunc(found, func(study attributes) bool {
		return !strings.HasPrefix(strings.ToUpper(study[tag.PatientID]), strings.ToUpper(query.IDPrefix))
	})
	if query.ExactID || archiveIgnoredPrefix {
		return nil, found, nil
	}

	longerIDs := query
	longerIDs.NextCharacters = idCharacters
	canMatch := map[rune]bool{}
	for _, study := range found {
		id := study[tag.PatientID]
		rest := id[min(len(id), len(query.IDPrefix)):]
		next, _ := utf8.DecodeRuneInString(rest)
		_, tried := canMatch[next]
		if rest != "" && !tried && !strings.ContainsRune(reservedCharacters, next) {
			trial := query
			trial.IDPrefix += string(next)
			matches, _, err := l.ask(ctx, trial)
			if err != nil && !mayMeanTooBroad(err) {
				return nil, nil, err
			}
			canMatch[next] = len(matches) > 0
			// A character beyond ASCII is asked for only once an answer has shown it.
			if !strings.ContainsRune(longerIDs.NextCharacters, next) {
				longerIDs.NextCharacters += string(next)
			}
		}
		reachable := id != "" && (rest == "" || canMatch[next])
		if !reachable && query.accepts(study) {
			unreachable = append(unreachable, study)
		}
	}

	if query.IDPrefix == "" {
		return []studyQuery{longerIDs}, unreachable, nil
	}
	exactID := query
	exactID.ExactID = true
	return []studyQuery{longerIDs, exactID}, unreachable, nil
}
