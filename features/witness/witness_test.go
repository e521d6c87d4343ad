package witness_test

import (
	"fmt"
	"slices"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/features/witness"
)

func code(prefix string) irma.Code {
	c, err := irma.ParsePrefix(prefix)
	if err != nil {
		panic(err)
	}
	return c
}

func bodyPart(anatomy string) witness.Statement {
	return witness.Statement{Attribute: "BodyPartExamined", Parts: []irma.Code{code("*-*-" + anatomy)}}
}

func description(anatomy, direction string) witness.Statement {
	return witness.Statement{
		Attribute: "SeriesDescription",
		Kind:      witness.Description,
		Parts:     []irma.Code{code("*-*-" + anatomy)},
		Views:     []irma.Code{code("*-" + direction)},
	}
}

func header(statements ...witness.Statement) witness.Testimony {
	return witness.Testimony{Statements: statements, Person: irma.Unknown}
}

func pixels(prefix string, confidence float64) witness.Pixels {
	return witness.Pixels{Code: code(prefix), Axes: [4]float64{confidence, confidence, confidence, confidence}}
}

var knowsHandsAndChests = witness.UsualTrust(map[irma.Code]int{code("*-*-41"): 50, code("*-*-5"): 50})

func ExampleTrust_Weigh() {
	// The pixels show a hand and are unsure of its view. BodyPartExamined says CHEST, and the description "Hand PA".
	testimony := header(bodyPart("500"), description("410", "11"))
	verdict := new(witness.Trust).Weigh(testimony, pixels("*-*-41", 0.9))
	fmt.Println(verdict.Code, verdict.PartConfidence > 0.99, verdict.Statements[0].Wrong)
	// Output: ****-11*-410-700 true [anatomy]
}

func TestAttributesThatAgreeAreNoSurerThanTheirProtocol(t *testing.T) {
	region := bodyPart("94")
	region.Attribute = "ProtocolName"
	verdict := new(witness.Trust).Weigh(header(bodyPart("94"), description("94", "2"), region), pixels("*", 0))
	if verdict.Code.Stated(irma.Anatomy) != "94" || verdict.PartConfidence > 0.95 {
		t.Errorf("got %s at %v", verdict.Code, verdict.PartConfidence)
	}
}

func TestPixelsOverruleOnlyABodyPartThatTheyRecognise(t *testing.T) {
	for anatomy, overruled := range map[string]bool{"41": true, "94": false} {
		verdict := knowsHandsAndChests.Weigh(header(description(anatomy, "1")), pixels("*-1-5", 0.9999))
		if verdict.Code.Stated(irma.Anatomy) != "5" || (verdict.PartConfidence > 0.95) != overruled {
			t.Errorf("against %s: %s at %v", anatomy, verdict.Code, verdict.PartConfidence)
		}
	}
}

func TestAPersonOutranksAllOnTheAxesThatTheyState(t *testing.T) {
	testimony := header(bodyPart("5"), description("5", "2"))
	testimony.Person = code("*-*-411")
	verdict := knowsHandsAndChests.Weigh(testimony, pixels("*-2-5", 0.99))
	if verdict.Code.String() != "****-2**-411-700" || verdict.PartConfidence != 1 {
		t.Errorf("got %s at %v", verdict.Code, verdict.PartConfidence)
	}
}

func TestAProtocolNumberMeansWhatPeopleSaidOfItsOtherImages(t *testing.T) {
	protocol := func(number, taught string) witness.Testimony {
		testimony := header(witness.Statement{Attribute: "ProtocolName", Kind: witness.Description, Phrase: number})
		testimony.Person = code(taught)
		return testimony
	}
	trust := witness.Learn(slices.Concat(
		slices.Repeat([]witness.Testimony{protocol("p1", "*-2-94")}, 10),
		slices.Repeat([]witness.Testimony{protocol("p2", "*-1-94")}, 10),
		slices.Repeat([]witness.Testimony{protocol("p3", "*-1-5")}, 30),
		slices.Repeat([]witness.Testimony{protocol("p4", "*")}, 30),
		[]witness.Testimony{protocol("p5", "*-*-41")},
	))
	for number, want := range map[string]string{"p1": "*-2-94", "p2": "*-1-94", "p4": "*"} {
		if got := trust.Weigh(protocol(number, "*"), pixels("*", 0)).Statements[0].Learnt; got != code(want) {
			t.Errorf("%s means %s", number, got)
		}
	}
}

func TestAStationThatAlwaysSaysChestIsNotBelieved(t *testing.T) {
	at := func(station, anatomy string) witness.Testimony {
		testimony := header(bodyPart(anatomy))
		testimony.Station = station
		return testimony
	}
	var testimonies []witness.Testimony
	var shown []string
	for n := range 200 {
		anatomy := []string{"5", "41"}[n%2]
		testimonies = append(testimonies, at("good", anatomy), at("bad", "5"))
		shown = append(shown, anatomy, anatomy)
	}
	trust := witness.Learn(testimonies)
	var trials []witness.Trial
	for n, testimony := range testimonies {
		probabilities := pixels("*-*-"+shown[n], 0.95).Probabilities()
		trials = append(trials, witness.Trial{Hearing: trust.Hear(testimony), Pixels: probabilities})
	}
	trust.Refit(trials)

	for station, believed := range map[string]bool{"good": true, "bad": false} {
		verdict := trust.Weigh(at(station, "5"), pixels("*-*-41", 0.55))
		if (verdict.Code.Stated(irma.Anatomy) != "41") != believed {
			t.Errorf("at the %s station: %s", station, verdict.Code)
		}
	}
}

func TestAFewChanceErrorsAreNotTakenForAHabit(t *testing.T) {
	// Of 200 hands, five are filed as knees and one as a foot. There is no knee or foot at the site.
	var testimonies []witness.Testimony
	for anatomy, count := range map[string]int{"41": 194, "94": 5, "91": 1} {
		testimonies = append(testimonies, slices.Repeat([]witness.Testimony{header(bodyPart(anatomy))}, count)...)
	}
	trust := witness.Learn(testimonies)
	var trials []witness.Trial
	for _, testimony := range testimonies {
		trials = append(trials, witness.Trial{Hearing: trust.Hear(testimony), Pixels: pixels("*-*-41", 1).Probabilities()})
	}
	trust.Refit(trials)

	verdict := trust.Weigh(header(bodyPart("94")), pixels("*-*-41", 0.8))
	if verdict.Code.Stated(irma.Anatomy) != "94" {
		t.Errorf("against unsure pixels, a knee is %s", verdict.Code)
	}
}
