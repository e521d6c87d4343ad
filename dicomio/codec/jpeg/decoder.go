package jpeg

import (
	"example.com/akin/dicomio/codec"
	"example.com/akin/dicomio/codec/internal/entropy"
	"example.com/akin/dicomio/codec/internal/marker"
)

// decoder holds what lasts from one scan to the next.
type decoder struct {
	img     *marker.Image
	huffman [2][4]*huffmanSpec // by class and destination
	quant   [4]*[64]uint16     // in zigzag order
	bits    entropy.Reader
}

// eachScan calls decode for each scan, with its tables installed and its data ready.
func (d *decoder) eachScan(decode func(*marker.Scan) error) error {
	for _, scan := range d.img.Scans {
		for _, s := range scan.Setup {
			var err error
			switch {
			case s.Code == marker.DHT:
				err = d.defineHuffman(s.Body)
			case s.Code == marker.DQT && d.img.Process != marker.SOF3:
				err = d.defineQuant(s.Body)
			}
			if err != nil {
				return err
			}
		}
		d.bits.Start(scan.Data, entropy.ZeroByte)
		if err := decode(&scan); err != nil {
			return err
		}
	}
	return nil
}

// defineQuant reads a DQT segment (T.81 B.2.4.1).
func (d *decoder) defineQuant(body []byte) error {
	for len(body) > 0 {
		size := int(body[0]>>4) + 1 // the bytes in each entry
		id := body[0] & 15
		if size > 2 || id > 3 || len(body) < 1+64*size {
			return codec.Malformed("JPEG quantisation table %02X is invalid", body[0])
		}
		table := new([64]uint16)
		for k := range table {
			table[k] = uint16(marker.Uint(body[1+k*size:][:size]))
		}
		d.quant[id] = table
		body = body[1+64*size:]
	}
	return nil
}
