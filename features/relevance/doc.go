// Package relevance ranks similar radiographs by what matters to a reader, where the plain search goes by look alone.
//
// [Learn] makes a [Ranking] from the cases that have a finding, and measures it against the plain search on held-out
// patients. [Feedback] ranks by a few cases that a person has marked as wanted or unwanted. Both are ridge regressions
// on the signatures that the search already has, and neither returns a predicted value of a finding.
//
// Both return a cost for each candidate of a shortlist. The costs are in comparable units, so a search adds them to
// each other and to those of [Remoteness].
//
// Neither knows any anatomy, nor stores anything for an image. Both use the signature's detail, and the embedding where
// there is one. Each value is standardised, and each image's vector is scaled to a length of 1.
//
// # Ranking by a finding
//
// The regression predicts the rank of a number, or each of the 12 commonest categories. A set of more than
// [MaxExamples] cases is sampled so that rare values keep their cases, and a smaller one is filled up with mirror
// images. A case's cost is the gap between its score and the query's, in standard deviations of the scores. The query's
// score is first stretched by 1.2, because a regression pulls every score towards the mean.
//
// A case's own value must never decide its place. So the patients are dealt into ten folds, and there is one fit
// without each fold and one to all. If the query's picture or patient was learnt from, its search uses the fit without
// that fold. Within a fit, each case that it learnt from has the score that it would get without its own patient. A
// ranking takes 0.5 MB for a number, and up to 5 MB for categories.
//
// An [Evaluation] decides whether a ranking is offered, and evaluate.go has the limits. Its kappa is not rounded to
// whole grades, so it differs a little from the figures in docs/methods.md.
//
// # Ranking by marks
//
// The vectors are standardised within the shortlist, which is drawn round a key halfway between the query's and the
// wanted cases'. The regression has a target of 1 for the query and the wanted cases, and of −0.2 for the unwanted
// ones. A case costs 0.5 for each standard deviation by which it scores below the best.
package relevance
