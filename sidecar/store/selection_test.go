package store

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/features/radiograph"
	"example.com/akin/sidecar/radiographs/index"
	"example.com/akin/sidecar/record"
)

// Random instances and filters draw on the same few values, so that they often meet.
var (
	someArchives     = []string{"a", "b", "c"}
	someHeaderValues = []string{"", "CR", "DX", "cr", "C_"}
	someDates        = []string{"", "19991231", "20240130", "20240131", "20240201"}
	somePatientIDs   = []string{"", "Ann", "ann", "Jörg"}
	someNames        = []string{"", "Müller^Anna", "MUELLER^HANS", "Mull^Ann^B", "de la Cruz^Ana", "=山田^太郎"}
	someTypedNames   = []string{"mu", "MÜLLER", "ann mull", "delacruz", "a", "山田", "nobody"}
	someAges         = []string{"", "003M", "040Y", "060Y"}
	someConfidences  = []float64{0, 0.5, 0.9, 1}
	someCodes        = []string{"1121-127-700-500", "1121-120-700-500", "1123-2**-94*-***", "****-***-91a-700"}
	someCodePrefixes = []string{"", "", "", "1", "1121-12", "*-2", "*-*-9", "*-*-91a", "*-*-*-5", "1121-127-700-500"}
)

func pick[T any](random *rand.Rand, values []T) T { return values[random.IntN(len(values))] }

// pickSome returns nil half of the time, and otherwise a list of some of the values, which may be empty.
func pickSome[T any](random *rand.Rand, values []T) []T {
	if random.IntN(2) == 0 {
		return nil
	}
	some := []T{}
	for _, value := range values {
		if random.IntN(3) > 0 {
			some = append(some, value)
		}
	}
	return some
}

func randomInstance(random *rand.Rand, uid string) *record.Instance {
	i := newInstance(uid, pick(random, record.Kinds), pick(random, somePatientIDs))
	i.Archive = pick(random, someArchives)
	i.StudyInstanceUID = strconv.Itoa(random.IntN(3))
	i.StudyDate = pick(random, someDates)
	i.Modality = pick(random, someHeaderValues)
	i.Patient.Name = pick(random, someNames)
	i.Attributes = map[string]string{"age": pick(random, someAges)}
	for _, attribute := range record.HeaderAttributes {
		i.Attributes[attribute.Name] = pick(random, someHeaderValues)
	}
	i.Findings = randomFindings(random)
	if i.Kind != record.Radiograph {
		return i
	}
	if random.IntN(4) > 0 {
		i.Tagging = &record.Tagging{Model: "m", Code: irma.MustParseCode(pick(random, someCodes))}
		i.Tagging.Confidence = pick(random, someConfidences)
		i.Tagging.Turn = pick(random, []radiograph.Turn{radiograph.Upright, 90})
		if random.IntN(2) == 0 {
			i.Tagging.Contradictions = []record.Contradiction{{Attribute: "A", Header: pick(random, someHeaderValues)}}
		}
	}
	if random.IntN(4) == 0 {
		i.Correction = &record.Correction{Code: irma.MustParseCode(pick(random, someCodes))}
	}
	return i
}

func randomFilter(t *testing.T, random *rand.Rand, instances []*record.Instance) record.Filter {
	code, err := irma.ParsePrefix(pick(random, someCodePrefixes))
	must(t, err)
	f := record.Filter{
		Kinds:    pickSome(random, record.Kinds),
		Archives: pickSome(random, someArchives),
		Header:   map[string][]string{},
		Code:     code,
	}
	// With every term at once, hardly any filter would admit anything.
	seldom := func() bool { return random.IntN(12) == 0 }
	for _, attribute := range record.HeaderAttributes {
		if attribute.Name == "modality" || seldom() {
			f.Header[attribute.Name] = pickSome(random, someHeaderValues)
		}
	}
	f.Undated = seldom()
	if seldom() {
		f.Flaws = pick(random, []record.Flaws{record.EmptyHeader, record.WrongHeader, record.WrongHeader | record.Turned})
	}
	if seldom() {
		f.Confusion = pick(random, instances).Confusion()
	}
	if seldom() {
		f.PatientID = pick(random, somePatientIDs)
	}
	if seldom() {
		f.StudyUID = pick(random, instances).StudyInstanceUID
	}
	if seldom() {
		f.Name = record.ParseNameQuery(pick(random, someTypedNames))
	}
	if seldom() {
		f.Age = &record.Range[int]{Min: pick(random, []int{0, 40}), Max: pick(random, []int{40, 59, 60})}
	}
	if seldom() {
		least := pick(random, someConfidences[:3])
		f.Confidence = &record.Range[float64]{Min: least, Max: pick(random, someConfidences[2:])}
	}
	if random.IntN(6) == 0 {
		f.Findings = append(f.Findings, pick(random, someFindingTerms))
	}
	for range random.IntN(3) {
		pattern, err := irma.ParsePrefix(pick(random, someCodePrefixes))
		must(t, err)
		f.Shows = append(f.Shows, pattern)
	}
	if random.IntN(3) == 0 {
		f.From = pick(random, someDates)
	}
	if random.IntN(3) == 0 {
		f.To = pick(random, someDates)
	}
	for range random.IntN(3) {
		f.NotPatients = append(f.NotPatients, pick(random, instances).PatientKey())
	}
	return f
}

func idsOf(instances []*record.Instance) []int64 {
	var ids []int64
	for _, i := range instances {
		ids = append(ids, i.ID)
	}
	return ids
}

func TestSQLSelectsExactlyWhatAFilterAdmits(t *testing.T) {
	const instanceCount, filterCount = 200, 400
	inBothDatabases(t, func(t *testing.T, s *Store) {
		random := rand.New(rand.NewPCG(1, 2))
		var instances []*record.Instance
		update(t, s, func(ctx context.Context, tx *Tx) {
			for n := range instanceCount {
				i := randomInstance(random, strconv.Itoa(n))
				must(t, tx.SaveInstance(ctx, i, &radiograph.Key{byte(n)}))
				instances = append(instances, i)
			}
		})
		slices.Reverse(instances) // Lists have the newest first.
		inMemory, err := index.Build(func(put func(record.Facets, *radiograph.Key)) error {
			return s.RadiographKeys(t.Context(), put)
		})
		must(t, err)

		var matched int
		for range filterCount {
			filter := randomFilter(t, random, instances)
			var admitted []*record.Instance
			for _, i := range instances {
				if filter.AdmitsRecord(i) {
					admitted = append(admitted, i)
				}
			}
			checkSelects(t, s, filter, admitted)
			checkIndexSelects(t, s, inMemory, filter, admitted)
			if t.Failed() {
				t.Fatalf("the filter was %#v", filter)
			}
			if len(admitted) > 0 {
				matched++
			}
		}
		if matched < filterCount/2 {
			t.Errorf("only %d filters admitted anything, which proves little", matched)
		}
	})
}

// checkSelects expects the same instances from a filter in a list, by way of each probe, and in counts.
func checkSelects(t *testing.T, s *Store, filter record.Filter, want []*record.Instance) {
	t.Helper()
	ctx := t.Context()
	selection := record.Selection{Filter: filter}
	limit := len(want) + 1

	listed, err := s.Instances(ctx, selection, limit)
	expect(t, got(idsOf(listed), err), idsOf(want))
	for _, p := range probesFor(selection) {
		probed, err := s.list(ctx, selection, &p, limit)
		expect(t, got(idsOf(probed), err), idsOf(want))
	}

	byArchive := map[string]int{}
	for _, i := range want {
		byArchive[i.Archive]++
	}
	expect(t, got(s.CountByArchive(ctx, filter)), byArchive)
	expect(t, got(s.Count(ctx, selection)), len(want))
}

// checkIndexSelects expects the same instances from a list that asks the index in memory, be it whole or cut short.
func checkIndexSelects(t *testing.T, s *Store, inMemory ListIndex, filter record.Filter, want []*record.Instance) {
	t.Helper()
	selection := record.Selection{Filter: filter, Before: math.MaxInt64}
	for _, limit := range []int{len(want) + 1, 3} {
		listed, err := s.listByIndex(t.Context(), inMemory, selection, limit)
		expect(t, got(idsOf(listed), err), idsOf(want[:min(limit, len(want))]))
	}

	// A search takes the index's word, without testing the records again.
	resolved, err := s.Resolve(t.Context(), filter)
	must(t, err)
	isUnindexed := func(i *record.Instance) bool { return i.Kind != record.Radiograph }
	indexed := slices.DeleteFunc(slices.Clone(want), isUnindexed)
	expect(t, inMemory.Newest(resolved, math.MaxInt64, len(want)+1), idsOf(indexed))
}
