// Package witness makes one IRMA code of what the pixels, each attribute of the header and a person say about a
// radiograph, with a probability for each position.
//
// It first decides the subject, which is the body part and the view, and then adds the finer positions. The attributes
// of a header are not independent: they all follow the protocol that the radiographer chose. So the protocol may be
// wrong about the image, and each attribute may be wrong about the protocol. A [Trust] holds how often that happens at
// a site, and what the site's own words mean. [Learn] and [Trust.Refit] estimate it, and [Trust.Weigh] uses it.
//
// The package knows neither DICOM nor pixels. docs/methods.md explains the method.
package witness
