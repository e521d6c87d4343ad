package intake

import (
	"regexp"
	"strings"
	"unicode"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/radiographs/header/vocabulary"
)

// This file has the words of a colposcopy, in the languages of the radiographs' vocabulary.

// cervixWords match the cervix or colposcopy. "Cervical" is left out, as it is more often said of the neck.
var cervixWords = anyOf(
	`[ck]olpos[ck]op|[cz]ervix|cervi[ck]?ogra|cervigram|cervicoscop|portio\b`, // several languages
	`[阴陰]道[镜鏡]|[宫宮][颈頸頚]`,                                                     // Chinese, and Japanese for the cervix
	`baarmoeder(hals|mond)`,                                                   // Dutch
	`\bcol (de l.)?uter`,                                                      // French
	`geb(a|ae)rmutterhals|muttermund`,                                         // German
	`\bcervice\b|\bcollo (dell.)?uter`,                                        // Italian
	`コルポ|[腟膣]拡大鏡|子宮[腟膣]部`,                                                     // Japanese
	`\bszyj(k\w+|ce) macicy`,                                                  // Polish
	`\bcolo (d[eo] )?uter`,                                                    // Portuguese
	`кольпоскоп|шейк\pL+ матки`,                                               // Russian
	`\bcuello (del? )?uter`,                                                   // Spanish
)

var stageWords = map[cervigram.Stage]*regexp.Regexp{
	cervigram.Saline: anyOf(
		`salin[ea]|nacl|\bnativ|kochsalz|fysiologisch zout`,
		`(serum|suero|soro|sol\w*) (ph|f)[yi][sz][ij]olog`, // "physiological solution" in the Romance languages and Polish
		`физ\pL*\.? ?раствор|生理[盐鹽食]`,
		// The rest say "before acetic acid" or "without acetic acid".
		`\b(pre|before|without|no|avant|sans|antes d\w+|sin|sem|senza) ?(l.)?(acid[eo] )?aceti?`,
		`\b(vor|ohne) essig`,
	),
	cervigram.AceticAcid: anyOf(
		`acet(ic|o|ique)|essig|azijn|\boctow`,
		`уксус|[醋酢]酸`,
	),
	cervigram.GreenFilter: anyOf(
		`\bgreen(\b|filter)|\bred ?free|gr(u|ue|oe)n ?filter|groene filter|filtre vert|filtro verde|\bzielon`,
		`зелён|[绿綠緑]色?(滤|濾|光|フィルタ)|グリーン`,
	),
	cervigram.Iodine: anyOf(
		`\biod(ine|e|o|io)\b|lugol|schiller|\bjod|\byodo`,
		`люгол|шиллер|йодн|碘|ヨード|ルゴール`,
	),
}

// withoutFilter matches the words which say that the green filter was not used.
var withoutFilter = anyOf(`\b(no|without|ohne|sans|sin|sem|senza|zonder) (green|gr(u|ue|oe)n|filt\w+ ver)`)

// anyOf returns an expression that matches any of the patterns in the result of plainWords.
func anyOf(patterns ...string) *regexp.Regexp {
	var folded strings.Builder
	for _, r := range strings.Join(patterns, "|") {
		// ASCII is left alone, since a capital there is the syntax of the pattern.
		if r <= unicode.MaxASCII {
			folded.WriteRune(r)
		} else {
			folded.WriteString(vocabulary.Fold(string(r)))
		}
	}
	return regexp.MustCompile(folded.String())
}

// separators stand for spaces in codes and captions.
var separators = strings.NewReplacer("_", " ", "-", " ", "^", " ")

// plainWords returns a text in lower case, without accents, and with spaces between its words.
func plainWords(text string) string { return separators.Replace(vocabulary.Fold(text)) }

func namesCervix(text string) bool { return cervixWords.MatchString(plainWords(text)) }
