package dicomio

// Samples returns a frame's values as [Object.Summarize] measures them, interleaved.
func (o *Object) Samples(frame int) (samples []float64, err error) {
	r, err := o.raster(frame, detail{})
	if err != nil {
		return nil, err
	}
	rows, err := o.rgbRows(r)
	if err != nil {
		return nil, err
	}
	r.eachRow(func(_ int, values []float64) { samples = append(samples, rows.convert(values)...) })
	return samples, nil
}

// Stream returns a compressed frame.
func (o *Object) Stream(frame int) ([]byte, error) {
	items, err := o.encapsulated()
	if err != nil {
		return nil, err
	}
	return o.stream(items, frame)
}
