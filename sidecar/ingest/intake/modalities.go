package intake

// OtherModalities are those of the series whose instances a listing need not ask for, as they hold nothing for Akin
// (PS3.3 C.7.3.1.1.1). Any other series is listed, since devices give radiographs modalities such as DR, RF and XA.
var OtherModalities = []string{
	"CT", "MR", "NM", "PT", "US", "IVUS", "OCT", "IVOCT", "OP", "OPT", "SM", "ECG", "EEG", "EPS", "HD", "AU", "REG",
	"RTIMAGE", "RTDOSE", "RTSTRUCT", "RTPLAN", "RTRECORD",
}

// SkipModality returns the [Skip] for a modality.
func SkipModality(modality string) error { return skipf("the modality is %.16q", modality) }
