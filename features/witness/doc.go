// Package witness makes one IRMA code of what the pixels, each attribute of the header and a person say about a
// radiograph, with a probability for each position.
//
// It first decides the subject, which is the body part and the view, and then adds the finer positions. The attributes
// of a header are not independent: they all follow the protocol that the radiographer chose. So the protocol may be
// wrong about the image, and each attribute may be wrong about the protocol. A [Trust] holds how often that happens at
// a site, and what the site's own words mean. [Learn] and [Trust.Refit] estimate it, and [Trust.Weigh] uses it.
//
// The package knows neither DICOM nor pixels.
//
// # The subject
//
// A witness is the pixels, one attribute of the header, or a person. A subject is one of 23 body parts in one of five
// views. Bayes's rule gives its probability from a term for the pixels, a term for the header and a term for a person,
// who rules out every subject that they do not name.
//
// The header's term has two steps: from the image to the protocol, and from the protocol to each attribute. So
// attributes that agree are never surer than their protocol, and those of one kind that say the same count once. At
// each step a subject is passed on, given any view, or replaced by one that has nothing to do with it. Training
// estimates how often, for the whole site and for each StationName. A station's rates are drawn towards the site's
// while it has few images. A fixed 3% of protocols are taken to be for an adjacent body part.
//
// A wrong subject is either a slip, which may name anything, or a habit, which names what that station's attribute says
// anyway. The share of each is estimated too. So a station that always says CHEST is found to say nothing.
//
// The pixels are never quite sure against an adjacent body part, nor of a subject that only a few headers support. An
// image that is unfamiliar to the model is tagged by its header alone, at a confidence of 0.5 at most.
//
// # The site's own words
//
// A text with unknown words, such as a protocol number, means what people and the known words of other attributes say
// of the images that carry it. That takes three such images, or one that a person has labelled. The pixels have no
// vote, and an image's own vote is left out when that image is tagged.
//
// # The finer positions
//
// AP or PA, a finger or a hand, and the technique come from the pixels' code and from the attributes that fit the
// subject. An attribute's detail is taken to be right 97 times in 100, and that rate is not learnt. A side comes only
// from the header or a person. The anatomy implies the biosystem, except in the abdomen. The tag states each position
// that is likelier than not.
//
// # Systematic errors
//
// If every hand's header says CHEST, the pixels learn that hands are chests. Two rules keep such an answer out of
// reports once any witness tells otherwise. Each leaves the body part at a confidence of 0.5, so that the image waits
// for review. First, the pixels cannot overrule a witness who names a body part that they have not been shown to
// recognise. Second, an [Objection] holds back the body part that its header names, for every image that is more like
// the objection than like most examples of that part.
//
// An image is an objection if a person, or the descriptions of several images, name another body part than an attribute
// does, and one of these holds:
//
//   - The pixels side with the attribute, and seldom recognise the part that is named.
//   - Most images of the named part are filed under that other one. This holds even once the pixels have learnt better.
//   - A person names the part, and the pixels side with the attribute. They either all but rule the named part out, or
//     have been misled in this way again and again.
//
// A person need not wait for a training: [Trust.Objection] tells at once whether their word is an objection.
//
// # Models that have not seen the site's headers
//
// A model that was trained on a list of labels gives its code and its confidences in place of the probability of each
// subject. The header then has the usual trust: the protocol is wrong in 6%, BodyPartExamined in 8% more, a description
// in 2% more, and the description of a whole examination in 10% more. Such a model is taken to recognise the body parts
// of which it had ten examples, and has no objections.
package witness
