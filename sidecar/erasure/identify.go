package erasure

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"example.com/akin/sidecar/record"
)

// subject is the patient of a request.
type subject struct {
	record.Patient
	key string
	// known tells that Akin has something of the patient.
	known bool
	// otherIssuers are those under which Akin knows the same ID.
	otherIssuers []string
}

// identify finds the patient of a request. It never guesses between two people who share an ID, and it refuses a
// request that would miss the patient whom it seems to mean.
func (e *Eraser) identify(ctx context.Context, request Request) (subject, error) {
	if (request.PatientID == "") == (request.Study == "") {
		return subject{}, record.Conflict("name either a patient ID or a study that has none")
	}
	if request.Study != "" {
		return e.identifyStudy(ctx, request.Study)
	}

	return e.identifyPatient(ctx, record.Patient{Issuer: request.Issuer, ID: request.PatientID})
}

// identifyPatient finds the patient who has an ID. The issuer may be "".
func (e *Eraser) identifyPatient(ctx context.Context, patient record.Patient) (subject, error) {
	db := e.parts.Store
	ofObjects, err := db.IssuersOf(ctx, patient.ID)
	if err != nil {
		return subject{}, err
	}
	// The audit log may know a patient whose objects were all deleted, or were of no use to Akin.
	audited, err := db.AuditedIssuersOf(ctx, patient.ID)
	if err != nil {
		return subject{}, err
	}
	// A radiologist's report may name a patient whose images have not come.
	inTexts, err := db.IssuersInTextsOf(ctx, patient.ID)
	if err != nil {
		return subject{}, err
	}
	if patient.Issuer == "" {
		patient.Issuer, err = onlyIssuer(ofObjects, audited, inTexts)
		if err != nil {
			return subject{}, err
		}
	}

	inOtherTexts, err := db.OtherIssuersInTexts(ctx, patient)
	if err != nil {
		return subject{}, err
	}
	others := slices.Concat(ofObjects, audited, inOtherTexts)
	others = slices.DeleteFunc(others, func(issuer string) bool { return issuer == patient.Issuer })
	slices.Sort(others)

	s := subject{
		Patient:      patient,
		key:          patient.Key(""),
		known:        slices.Contains(slices.Concat(ofObjects, audited, inTexts), patient.Issuer),
		otherIssuers: slices.Compact(others),
	}
	if s.known {
		return s, nil
	}
	return s, e.checkIssuer(ctx, s)
}

// onlyIssuer returns the issuer in the first of some lists that has any. It refuses to choose among several.
func onlyIssuer(lists ...[]string) (string, error) {
	for _, issuers := range lists {
		if len(issuers) == 1 {
			return issuers[0], nil
		}
		if len(issuers) > 1 {
			return "", record.Conflict(fmt.Sprintf("the issuers %q each have a patient with this ID; name one", issuers))
		}
	}
	return "", record.Conflict("no patient with this ID is known; name the issuer to keep them out in future")
}

// checkIssuer refuses the issuer of a patient whom Akin does not know, if it looks like a mistake for another.
func (e *Eraser) checkIssuer(ctx context.Context, s subject) error {
	configured := e.configuredIssuers()
	if slices.Contains(configured, s.Issuer) {
		return nil
	}
	repeated, err := e.parts.Store.Blocked(ctx, record.ForgottenPatient(s.key))
	if err != nil {
		return err
	}
	// A mistaken issuer may be on the blocklist too, so a misspelling is refused even when it is repeated.
	for _, issuer := range slices.Concat(s.otherIssuers, configured) {
		if strings.EqualFold(issuer, s.Issuer) {
			return wrongIssuer(s, issuer)
		}
	}
	if len(s.otherIssuers) > 0 && !repeated {
		return wrongIssuer(s, s.otherIssuers...)
	}
	return nil
}

func wrongIssuer(s subject, likely ...string) error {
	const message = "Akin has no such patient under the issuer %q, and erased nothing; use %s"
	return record.Conflict(fmt.Sprintf(message, s.Issuer, commandsFor(s.ID, likely)))
}

// identifyStudy takes a study as a patient of its own, unless Akin knows a patient ID for it.
func (e *Eraser) identifyStudy(ctx context.Context, study string) (subject, error) {
	keys, err := e.parts.Store.PatientsOfStudy(ctx, study)
	if err != nil {
		return subject{}, err
	}
	for _, key := range keys {
		if key != study {
			patient := record.PatientOfKey(key)
			const message = "this study has a patient ID, and nothing was erased; to forget all of that patient, use %s"
			return subject{}, record.Conflict(fmt.Sprintf(message, commandsFor(patient.ID, []string{patient.Issuer})))
		}
	}
	return subject{key: study, known: len(keys) > 0}, nil
}

// commandsFor returns the command that forgets an ID, for each of the issuers.
func commandsFor(id string, issuers []string) string {
	var commands []string
	for _, issuer := range issuers {
		commands = append(commands, fmt.Sprintf("`akin forget %s --issuer %s`", asArgument(id), asArgument(issuer)))
	}
	return strings.Join(commands, " or ")
}

// asArgument quotes a value unless a shell would take it as one plain word.
func asArgument(value string) string {
	isSpecial := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Number) && !strings.ContainsRune("._-", r)
	}
	if !strings.ContainsFunc(value, isSpecial) {
		return value
	}
	return "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
}

// configuredIssuers returns the issuer of each archive.
func (e *Eraser) configuredIssuers() []string {
	var issuers []string
	for _, archive := range e.parts.Config.ArchiveNames() {
		issuers = append(issuers, e.parts.Config.PatientIn(archive, record.Patient{}).Issuer)
	}
	return issuers
}
