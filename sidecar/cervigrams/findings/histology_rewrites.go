package findings

import "slices"

// These are parts of the patterns below.
const (
	// furtherGrade matches a grade that continues a list or a range, as the 3 of "CIN2/3" does.
	furtherGrade = `\b(cin|vain)([123])( ?(?:[-/,&+]|to|or|and) ?)([123])\b`
	// deniesWhatFollows and deniesWhatPrecedes match the words that deny a diagnosis, doubt it, or put it in the past.
	deniesWhatFollows = `\b(no|not|non|without|negative for|free of|cannot|rule out|r/o|suspicious|suspected|` +
		`suspicion|possible|possibly|query|previous|prior|history|keine?|sin|sans|pas|sem|senza|geen|ingen)\b`
	deniesWhatPrecedes = `\b(excluded|ruled out|absent|unlikely|not (seen|found|present|identified|confirmed))\b`
	withinClause       = `[^,;.()]*`
	// unread takes the place of words that must not be read as a diagnosis. It is in no list of terms.
	unread = " unread "
)

// histologyRewrites reduce the many ways to write a diagnosis to the [histologyTerms], in order.
var histologyRewrites = slices.Concat([]rewrite{
	// Names that are written out become their abbreviations. NIC is CIN in the Romance languages.
	newRewrite(`\bcervical intra-?epithelial neoplasia|\bnic(\b|\d|i{1,3}\b)`, "cin$1"),
	newRewrite(`\bvaginal intra-?epithelial neoplasia`, "vain"),
	newRewrite(`\b(squamous )?intra-?epithelial lesion( or malignancy)?`, "sil"),
	newRewrite(`\b(h|l)(igh|ow)[ -]?grade (sil|cin|dysplasia|lesion)\b`, "${1}sil $3"),
	newRewrite(`^(h|l)(igh|ow)[ -]?grade($|\+| or | ?\(| cin)`, "${1}sil$3"),
	newRewrite(`sil (sil|dysplasia|lesion)\b`, "sil"),
	newRewrite(`\b(mild|moderate)( ?(?:[-/]|to|or|and) ?(?:moderate|severe) dysplasia)`, "$1 dysplasia$2"),
	newRewrite(`\bmicro[ -]invasi`, "microinvasi"),

	// A grade becomes a digit that is joined to its abbreviation.
	newRewrite(`\b(cin|vain)?iii\b`, "${1}3"),
	newRewrite(`\b(cin|vain)?ii\b`, "${1}2"),
	newRewrite(`\b(cin|vain)?i\b`, "${1}1"),
	newRewrite(`\b(cin|vain)[ ,.-]*(?:grade )?([123])\b`, "$1$2"),
	// An hour, a length or a count is no grade.
	newRewrite(`\b\d+(:\d\d| ?o\W? ?clock| ?(h|mm|biopsies|fragments|quadrants)\b)`, unread),
	// A list has at most three grades, and each pass joins one more.
	newRewrite(furtherGrade, "$1$2$3$1$4"),
	newRewrite(furtherGrade, "$1$2$3$1$4"),

	// What is denied or in doubt is left unread. "No dysplasia" is a result of its own.
	newRewrite(`\b(no|without|negative for)( evidence of)? (cin|sil|dysplasia|lesion|abnormality)\b`+
		`( or (malignancy|cancer|carcinoma))?`, "normal"),
	newRewrite(withinClause+deniesWhatPrecedes, unread),
	newRewrite(deniesWhatFollows+`([^;.()]*\bor\b)?`+withinClause, unread),
	newRewrite(`(^|[ ,;(])\? ?\w`+withinClause, unread),
	newRewrite(withinClause+`\?`, unread),

	// A plus sign between two terms means "and". After a term it means "or worse".
	newRewrite(`(\w)(\+| \+ )(\w)`, "$1 and $3"),
	newRewrite(`\+`, string(atLeast)),
}, comparisonRewrites)
