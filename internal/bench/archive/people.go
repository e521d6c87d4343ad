package main

import (
	"fmt"
	"math"
	"math/rand/v2"
)

const (
	familyNames = 50_000
	givenNames  = 2000
)

// person is a made-up patient.
type person struct{ id, family, given, sex, birthDate string }

// personOf returns the same person whenever it is given the same number.
func personOf(number int) person {
	random := rand.New(rand.NewPCG(3, uint64(number)))
	return person{
		id:        fmt.Sprintf("%08d", number),
		family:    nameOf(skewed(random, familyNames)),
		given:     nameOf(familyNames + skewed(random, givenNames)),
		sex:       []string{"F", "M"}[random.IntN(2)],
		birthDate: fmt.Sprintf("%d0615", 1925+random.IntN(90)),
	}
}

// skewed returns a number below n. Small ones are the commonest, so that about 1% of the patients have the first
// family name, and 2% the first given name.
func skewed(random *rand.Rand, n int) int {
	const flatness = 12
	return int(flatness*math.Pow(1+float64(n)/flatness, random.Float64())) - flatness
}

// nameOf returns a name of four syllables. Neighbouring numbers differ in the first.
func nameOf(number int) string {
	const consonants, vowels = "bcdfghjklmnprstvwz", "aeiou"
	var name []byte
	for range 4 {
		name = append(name, consonants[number%len(consonants)])
		number /= len(consonants)
		name = append(name, vowels[number%len(vowels)])
		number /= len(vowels)
	}
	return string(name)
}
