package mention

import "strings"

// role is what a phrase does in a sentence.
type role int

const (
	// plain is the role of every phrase that no language lists.
	plain role = iota
	// negatesNext negates what follows it, as in "no effusion".
	negatesNext
	// negatesPrevious negates what comes before it, as in "effusion is not seen".
	negatesPrevious
	// negatesEither negates what follows it, or what comes before it if nothing follows.
	negatesEither
	// falseNegation has a negating word in it, but leaves the finding in place, as in "no change in the effusion".
	falseNegation
	// boundary starts or ends a statement, so that no negation reaches across it.
	boundary
	// qualifier describes something that is there.
	qualifier
	// alternative closes a list, all of which a negation reaches.
	alternative
	// addition joins either the items of a list or two statements.
	addition
	// conclusion is the heading of a report's conclusion.
	conclusion
	// pause is the role of a comma, and label that of a colon.
	pause
	label
)

// languages has the cues, separated by commas. Those of all languages apply to every text, so none may be a common
// word of another language. Words with | between them are alternatives.
var languages = map[string]map[role]string{
	"English": {
		negatesNext: `no, not, without, neither, negative for, free of, clear of, absence of, lack of, resolution of,
			rules out, removal of`,
		negatesPrevious: `not seen|identified|visible|visualized|visualised|present|evident|demonstrated|detected,
			not appreciated|observed|noted|found|apparent|shown, no longer seen|visible|present|evident|identified,
			not be seen|identified|detected, absent, none, ruled out, excluded, has|have resolved|cleared|disappeared,
			been removed`,
		negatesEither: `resolved`,
		falseNegation: `no|without change|changes|increase|decrease|improvement|progression|worsening,
			no|without significant|interval|appreciable|substantial|definite change|increase|decrease|improvement,
			no|without significant interval change, not changed|only|improved|increased|decreased|resolved|excluded|exclude,
			not significantly changed, not ruled|rule out, cannot|not be excluded, cannot|not be ruled out,
			cannot|not be entirely|completely excluded, with or without, no doubt,
			partially|nearly|almost|largely|incompletely resolved, partial|incomplete resolution of`,
		boundary: `but, however, although, though, except, apart|aside from, other than, which, whereas, while, with,
			there is|are, due|secondary to, because, cause|explanation of|for, to explain, is|are present|seen|noted,
			persists, remains`,
		qualifier: `a, an, the, is, are, small, mild, moderate, large, severe, minimal, slight, trace, tiny, stable, new,
			persistent, unchanged, old, left, right, bilateral, normal`,
		alternative: `or, nor`,
		addition:    `and`,
		conclusion:  `impression, impressions, conclusion, conclusions, opinion, summary`,
	},
	"German": {
		negatesNext: `kein, keine, keinen, keinem, keiner, keines, keinerlei, ohne, weder, nicht, frei von`,
		negatesPrevious: `nicht nachweisbar|erkennbar|abgrenzbar|sichtbar|vorhanden|nachzuweisen, nicht zu sehen|erkennen,
			nicht mehr nachweisbar|erkennbar|abgrenzbar|sichtbar, liegt nicht vor, ausgeschlossen, nein`,
		falseNegation: `keine|ohne änderung|veränderung|befundänderung|zunahme|abnahme,
			keine|ohne wesentliche|relevante änderung|veränderung|befundänderung|zunahme|abnahme,
			nicht ausgeschlossen|auszuschließen|nur, nicht sicher ausgeschlossen|auszuschließen`,
		boundary: `aber, jedoch, sondern, allerdings, außer, bei, mit`,
		qualifier: `ein, eine, der, die, das, ist, kleiner, kleine, geringer, geringe, großer, deutliche, deutlicher,
			links, rechts, beidseits`,
		alternative: `oder, noch`,
		addition:    `und`,
		conclusion:  `beurteilung, zusammenfassung, ergebnis`,
	},
	"French": {
		negatesNext:     `pas de|d, sans, aucun, aucune, absence de|d`,
		negatesPrevious: `non|pas visible|retrouvé|retrouvée, absente`,
		falseNegation:   `pas de modification|changement, sans modification|changement`,
		boundary:        `mais, cependant, sauf, avec`,
		qualifier:       `un, une, est, petit, petite, minime, droit, droite, gauche`,
		alternative:     `ou, ni`,
		addition:        `et`,
	},
	"Spanish": {
		negatesNext:     `sin, ausencia de, ningún, ninguna`,
		negatesPrevious: `ausente, descartado, descartada`,
		falseNegation:   `sin cambios, no se descarta, no hay cambios`,
		boundary:        `pero, aunque, salvo, con, sin embargo`,
		qualifier:       `leve, pequeño, pequeña, derecho, derecha, izquierdo, izquierda`,
		alternative:     `o`,
		addition:        `y`,
		conclusion:      `impresión`,
	},
}

// cues has the role of each phrase, whose tokens are joined by spaces.
var cues = allCues()

// startsCue has the first token of each cue.
var startsCue = firstTokens(cues)

func firstTokens(cues map[string]role) map[string]bool {
	first := map[string]bool{}
	for cue := range cues {
		token, _, _ := strings.Cut(cue, " ")
		first[token] = true
	}
	return first
}

func allCues() map[string]role {
	all := map[string]role{comma: pause, colon: label}
	for _, language := range languages {
		for role, list := range language {
			for pattern := range strings.SplitSeq(list, ",") {
				for _, cue := range expand(pattern) {
					all[strings.Join(tokenise(cue), " ")] = role
				}
			}
		}
	}
	return all
}

// expand returns each phrase that a pattern with alternatives stands for.
func expand(pattern string) []string {
	phrases := []string{""}
	for alternatives := range strings.FieldsSeq(pattern) {
		var longer []string
		for _, start := range phrases {
			for word := range strings.SplitSeq(alternatives, "|") {
				longer = append(longer, start+" "+word)
			}
		}
		phrases = longer
	}
	return phrases
}
