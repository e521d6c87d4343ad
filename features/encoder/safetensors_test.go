package encoder

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// tiny is an architecture that is small enough to check value by value.
var tiny = architecture{width: 32, hidden: 96, heads: 2, blocks: 3, layoutBlock: 2, patch: 3, grid: 4, trainedGrid: 7}

type tensor struct {
	shape  []int
	values []float32
}

type tensors map[string]tensor

// randomTensors returns weights for tiny, the same each time.
func randomTensors() tensors {
	r := rand.New(rand.NewPCG(1, 2))
	a := tiny
	all := tensors{}
	add := func(name string, mean float64, shape ...int) {
		count := 1
		for _, n := range shape {
			count *= n
		}
		values := make([]float32, count)
		for i := range values {
			values[i] = float32(mean + 0.2*r.NormFloat64())
		}
		all[name] = tensor{shape: shape, values: values}
	}
	layer := func(name string, mean float64, shape ...int) {
		add(name+".weight", mean, shape...)
		add(name+".bias", 0, shape[0])
	}
	add("embeddings.cls_token", 0, 1, 1, a.width)
	add("embeddings.position_embeddings", 0, 1, 1+a.trainedGrid*a.trainedGrid, a.width)
	layer("embeddings.patch_embeddings.projection", 0, a.width, 3, a.patch, a.patch)
	layer("layernorm", 1, a.width)
	for i := range a.blocks {
		prefix := fmt.Sprintf("encoder.layer.%d.", i)
		for _, name := range []string{"attention.query", "attention.key", "attention.value", "output.dense"} {
			layer(prefix+"attention."+name, 0, a.width, a.width)
		}
		layer(prefix+"mlp.fc1", 0, a.hidden, a.width)
		layer(prefix+"mlp.fc2", 0, a.width, a.hidden)
		for _, n := range []string{"1", "2"} {
			layer(prefix+"norm"+n, 1, a.width)
			add(prefix+"layer_scale"+n+".lambda1", 0.3, a.width)
		}
	}
	return all
}

// encode writes a safetensors file, after any edits to its header.
func (ts tensors) encode(t *testing.T, edits ...func(map[string]tensorEntry)) []byte {
	t.Helper()
	header := map[string]tensorEntry{}
	var values []float32
	for name, tensor := range ts {
		start := float32Bytes * int64(len(values))
		values = append(values, tensor.values...)
		end := float32Bytes * int64(len(values))
		header[name] = tensorEntry{Type: "F32", Shape: tensor.shape, Offsets: [2]int64{start, end}}
	}
	for _, edit := range edits {
		edit(header)
	}
	text, err := json.Marshal(header)
	if err != nil {
		t.Fatal(err)
	}
	file := binary.LittleEndian.AppendUint64(nil, uint64(len(text)))
	file = append(file, text...)
	file, err = binary.Append(file, binary.LittleEndian, values)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func (ts tensors) encoder(t *testing.T) *Encoder {
	t.Helper()
	n, err := readNetwork(bytes.NewReader(ts.encode(t)), tiny)
	if err != nil {
		t.Fatal(err)
	}
	return &Encoder{network: n}
}

func TestMalformedFileIsRefusedWithItsCause(t *testing.T) {
	const damaged = "encoder.layer.1.norm1.bias"
	ts := randomTensors()
	whole := ts.encode(t)
	with := func(dtype string, width int, start, end int64) []byte {
		entry := tensorEntry{Type: dtype, Shape: []int{width}, Offsets: [2]int64{start, end}}
		return ts.encode(t, func(h map[string]tensorEntry) { h[damaged] = entry })
	}
	for name, c := range map[string]struct {
		file  []byte
		cause string
	}{
		"empty":           {nil, "header length"},
		"huge header":     {bytes.Repeat([]byte{0xff}, 16), "limit"},
		"cut header":      {whole[:100], "header"},
		"cut values":      {whole[:len(whole)-1], "EOF"},
		"missing tensor":  {ts.encode(t, func(h map[string]tensorEntry) { delete(h, damaged) }), damaged},
		"other type":      {with("I32", 32, 0, 128), damaged},
		"other shape":     {with("F32", 1<<30, 0, 128), damaged},
		"other size":      {with("F32", 32, 0, 64), damaged},
		"negative offset": {with("F32", 32, -128, 0), damaged},
		"past the end":    {with("F32", 32, 1<<40, 1<<40+128), damaged},
	} {
		_, err := readNetwork(bytes.NewReader(c.file), tiny)
		if err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s: got %v, want an error about %q", name, err, c.cause)
		}
	}
}
