// Package record holds the nouns that the rest of the sidecar speaks in: the instance and its patient, the kinds of
// image, tags, markings, findings, reports, and the filter that narrows a list or a search.
//
// It imports nothing of the sidecar, and does no input or output. A type that says "stored as JSON" is a stored
// format: its field names must not change. The API has types of its own, so it can change without them.
//
// These words have one meaning throughout the sidecar:
//
//   - An archive is a PACS, or a folder that stands in for one. An instance is one DICOM object in one archive, and
//     Akin's record of it.
//   - The working copy is the reduced picture that Akin keeps of an image. A picture is an image's pixels, and is known
//     by the digest of its working copy. Several instances may have one picture.
//   - A plain picture is an image file in any format but DICOM. Its UID follows from its stored pixels.
//   - A tag is a radiograph's IRMA code, which the API calls an annotation. It is a person's correction, or else the
//     one answer from the pixels, the header and teaching.
//   - A signature is the numbers that a search compares. A radiograph's starts with a short search key.
//   - [Work] is one thing that a person has said of a picture. An image is taught if a person has named it in answer to
//     a [Question].
//   - A finding is a named number, category or text that a person gives an image or a study. A collection is a named
//     set of cases that all users share.
//   - A [Report] is one that Akin writes, and a [ReportText] is a radiologist's own.
//   - An image is live if it arrived while Akin was listening, or if its backfill asked for reports. Only a live image
//     gets a report unasked.
//   - A dead letter is an event or object that has failed for good. It is one [Outcome] of a [Refusal].
//   - A bulk [Delivery], as from a backfill, lets the others go first.
//   - The blocklist has the forgotten patients and the rejected instances, which stay out of the catalogue.
package record
