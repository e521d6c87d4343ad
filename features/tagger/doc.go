// Package tagger learns IRMA codes from labelled radiographs, says how far each answer can be
// trusted, and ranks similar cases.
//
// Train makes a Model from Examples, whose codes may be partial and partly wrong. Describe turns an
// image into a Case, which Model.Annotate answers and Rerank compares. CrossValidate and Test
// measure all of it. docs/methods.md has the measured accuracy.
//
// # Learning
//
// The default method learns in these steps:
//
//  1. It fits a kernel ridge regression for each cue of package radiograph, and for the encoder's embedding if there is
//     one. The kernels' widths follow the median distance. They are computed against at most 3,072 of the examples,
//     called landmarks (Nyström's method). Beyond that number, training takes time and temporary disk space in
//     proportion, but the model and the time to answer stay the same.
//  2. It works out each example's held-out scores, which are those of a fit without its patient. They follow in closed
//     form, and all later steps learn from them. A patient with more than 512 images is held out in parts.
//  3. A conditional logit, called the head, weighs each code's score, that of its mirror image, and the sums over the
//     codes that share a prefix. It also estimates the share of wrong labels.
//  4. A logistic regression on the answer's probability and the image's distance gives the confidence of each axis and
//     of the code. After n held-out answers a confidence is at most (n+1)/(n+2), and the code is no surer than any
//     axis.
//  5. If 4% of the headers or more seem wrong, each is blended with its held-out prediction, twice, before the last
//     fit. People's labels are treated in the same way, apart from the headers.
//
// A partial code is first completed with what the three nearest fuller codes agree on, if they are near enough and the
// training set has 18 or more. Otherwise it stays a class of its own, and images like it get a * there. So where a body
// part has few examples and many are partial, the model states less than the full codes alone would teach it.
//
// The held-out answer and the share of wrong labels also give the probability that an example's label is wrong on each
// axis. By default a label is in doubt from 0.6 on.
//
// # Learning from a site's headers
//
// For package witness, a second set of regressions scores each subject, which is a body part in a view. The first round
// learns the subjects from headers and people alone. Each of two more rounds learns from the product of those and the
// last round's held-out answers, which are discounted a little. In each round, the logit's weights and the headers'
// error rates are set so that the held-out scores best explain the headers, and that calibrates the tag. The whole
// codes are then learnt from the mended labels.
//
// An image whose body part nobody states teaches no subject. Where nobody states the view of the examples that an image
// resembles, its view stays open.
//
// # Answering
//
// Each axis gets the answer with the least expected IRMA error. A model that was trained on headers leans towards its
// likeliest code instead of a *, and leaves it to the confidence to hold back a report. The neighbours of an answer are
// the five nearest landmarks.
//
// An image that is far from every landmark is unfamiliar, and gets no code. So does a blank or tiny one. An image is
// unusual if it is farther from the landmarks than nine in ten of the training images are. Before the model gives up on
// such an image it tries the two halves, since many plates hold two exposures. It withholds the anatomy if the body
// region is doubtful for an image at that distance.
//
// # Turned images
//
// [Model.AnnotateUpright] finds out whether an image lies on its side or upside down:
//
//  1. The model answers for the image as it lies. If it knows the image well, only those turns remain possible that
//     leave an 8×8 thumbnail much like itself or its mirror image. Otherwise all three do.
//  2. A sketch estimates the even cues of each possible turn from about 160 patches. If no turn is more like the
//     landmarks than the image as it lies, the image is upright. Most upright images end here.
//  3. The model answers for each turn that is more like them. The one that fits best wins, if it clearly beats the
//     image as it lies.
//
// Upright means the way in which such images lay in training, so a view that a site often stores on its side is learnt
// that way. Cross-validation takes every image as it lies.
//
// # Ranking similar cases
//
// An index shortlists the 100 cases that are nearest by key. [Rerank] orders them by the distance between their
// details, scaled by how far their beliefs and embeddings agree. A belief is the model's eight likeliest codes for an
// image.
package tagger
