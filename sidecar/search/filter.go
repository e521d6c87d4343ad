package search

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"example.com/akin/features/irma"
)

// Class holds the attributes that many instances share. A filter is tested once for each class.
type Class struct {
	Kind, Archive, Modality string
	Code                    irma.Code
}

// Filter narrows a search or a list. A zero field lets everything through.
type Filter struct {
	Kinds, Archives, Modalities []string
	// Code is a pattern, as from [irma.ParsePrefix].
	Code irma.Code
	// From and To are inclusive study dates, YYYYMMDD. Either one leaves out undated studies.
	From, To    string
	NotPatients []string
}

func (f Filter) admits(c Class) bool {
	among := func(list []string, value string) bool { return list == nil || slices.Contains(list, value) }
	return among(f.Kinds, c.Kind) && among(f.Archives, c.Archive) && among(f.Modalities, c.Modality) && c.Code.Matches(f.Code)
}

func (f Filter) dates() (from, to int32) {
	if f.From == "" && f.To == "" {
		return 0, math.MaxInt32
	}
	return max(day(f.From), 1), cmp.Or(day(f.To), math.MaxInt32)
}

func day(date string) int32 {
	n, _ := strconv.ParseInt(date, 10, 32)
	return int32(n)
}

// AdmitsClass tests the kind, archive, modality and code, for an index that keeps its own entries.
func (f *Filter) AdmitsClass(c Class) bool { return f.admits(c) }

// AdmitsDate tests a study date.
func (f *Filter) AdmitsDate(date string) bool {
	return (f.From == "" && f.To == "") || (date != "" && date >= f.From && (f.To == "" || date <= f.To))
}
