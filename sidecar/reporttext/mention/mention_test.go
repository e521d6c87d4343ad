package mention

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func mentions(text, word string) bool { return slices.Contains(Words(text), ParseQuery(word).Words[0]) }

func TestAPlainlyNegatedMentionDoesNotCount(t *testing.T) {
	for _, text := range []string{
		"No effusion.",
		"without pneumothorax or effusion",
		"Effusion is not seen.",
		"No consolidation, effusion, or pneumothorax.",
		"Effusion: no\nFracture: yes",
		"There is no\npleural effusion.",
		"THE LUNGS ARE CLEAR AND THERE IS NO FOCAL CONSOLIDATION OR PLEURAL\nEFFUSION.",
		"No fracture, e.g. of a rib, or effusion.",
	} {
		if mentions(text, "effusion") {
			t.Errorf("%q counts", text)
		}
	}
	if mentions("kein Erguss", "Erguß") {
		t.Error("the German negation counts")
	}
}

func TestAMentionBesideANegationCounts(t *testing.T) {
	for _, text := range []string{
		"No change in the effusion.",
		"No pneumothorax. Effusions on both sides.",
		"No pneumothorax.Effusion on the left.",
		"No pneumothorax\nEffusion on the left",
		"Fracture: no\neffusion: yes",
		"No pneumothorax but an effusion.",
		"No effusion on the right. Large effusion on the left.",
		"Effusion is present and pneumothorax is absent.",
	} {
		if !mentions(text, "effusion") {
			t.Errorf("%q does not count", text)
		}
	}
}

func TestSpellingsOfOneWordMeet(t *testing.T) {
	for text, word := range map[string]string{
		"opacities": "opacity", "masses": "mass", "FRACTURES": "fracture",
		"Ergüsse": "Erguß", "épanchement": "epanchement",
	} {
		if !mentions(text, word) {
			t.Errorf("%q is not found by %q", text, word)
		}
	}
}

func TestTypedSyntaxIsOnlyWords(t *testing.T) {
	got := ParseQuery(`"rib*" OR (lung:'%_\) & !x`)
	if want := []string{"lung", "or", "rib", "x"}; !slices.Equal(got.Words, want) || got.Negates {
		t.Errorf("got %+v", got)
	}
	if !ParseQuery("no effusion").Negates {
		t.Error("a typed negation is taken for words")
	}
}

func TestTheSentenceIsTheOneThatMatchesOrTheConclusion(t *testing.T) {
	const text = "FINDINGS:\nNo effusion on the right. A 2.5 cm effusion on the left.\n\nIMPRESSION:\n1. Heart failure."
	if got, _ := Matching(text, []string{"effusion"}); got != "A 2.5 cm effusion on the left." {
		t.Errorf("the match is %q", got)
	}
	if got := Lead(text); got != "1. Heart failure." {
		t.Errorf("the lead is %q", got)
	}
}

// The sentences include some that the rules get wrong. The test keeps that number from growing, and logs them.
func TestNegationOnSentencesWrittenApartFromTheRules(t *testing.T) {
	const mostWrong = 8
	table, err := os.ReadFile("testdata/sentences.tsv")
	if err != nil {
		t.Fatal(err)
	}
	total, wrong := map[string]int{}, map[string]int{}
	for line := range strings.Lines(string(table)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		cells := strings.Split(strings.TrimSpace(line), "\t")
		label, word, sentence := cells[0], cells[1], cells[2]
		total[label]++
		if mentions(sentence, word) != (label == "yes") {
			wrong[label]++
			t.Logf("wrong: %s", strings.TrimSpace(line))
		}
	}
	t.Logf("wrong of all, by label: %v of %v", wrong, total)
	if wrong["yes"]+wrong["no"] > mostWrong {
		t.Errorf("more than %d are wrong", mostWrong)
	}
}

func FuzzEverySentenceIsAPartOfItsText(f *testing.F) {
	f.Add("No effusion, or: and\n1. not seen;\xff resolved")
	f.Fuzz(func(t *testing.T, text string) {
		sentence, _ := Matching(text, Words(text))
		if !strings.Contains(text, sentence) || !strings.Contains(text, Lead(text)) {
			t.Errorf("%q or %q is not in the text", sentence, Lead(text))
		}
	})
}
