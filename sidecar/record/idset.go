package record

// IDSet is a set of the IDs of instances. It has a bit for each ID, since IDs are dense. The zero value is empty.
type IDSet []uint64

const idsPerWord = 64

// Add puts an ID into the set.
func (s *IDSet) Add(id int64) {
	word := int(id / idsPerWord)
	if word >= len(*s) {
		*s = append(*s, make(IDSet, word+1-len(*s))...)
	}
	(*s)[word] |= 1 << (id % idsPerWord)
}

// Remove takes an ID out of the set.
func (s IDSet) Remove(id int64) {
	if s.Has(id) {
		s[id/idsPerWord] &^= 1 << (id % idsPerWord)
	}
}

// Has tells whether an ID is in the set.
func (s IDSet) Has(id int64) bool {
	word := int(id / idsPerWord)
	return word < len(s) && s[word]&(1<<(id%idsPerWord)) != 0
}

// MayHaveBetween returns false only if the set has no ID from first to last.
func (s IDSet) MayHaveBetween(first, last int64) bool {
	for word := int(first / idsPerWord); word <= int(last/idsPerWord) && word < len(s); word++ {
		if s[word] != 0 {
			return true
		}
	}
	return false
}

// Intersection returns the IDs that are in both sets.
func (s IDSet) Intersection(other IDSet) IDSet {
	both := make(IDSet, min(len(s), len(other)))
	for word := range both {
		both[word] = s[word] & other[word]
	}
	return both
}
