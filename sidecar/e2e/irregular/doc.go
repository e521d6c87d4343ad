// Package irregular tests radiographs whose headers depart from the standard as those of real devices do, on each way
// into Akin: odd modalities, private SOP classes, invalid UIDs, a wrong character set, and the DICOMDIR of a disc.
package irregular
