package dimse_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"net"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/dimse"
)

func Example() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	server := &dimse.Server{AETitle: "PACS", Store: func(_ context.Context, object *dimse.Object) error {
		data, err := dicomio.ReadAll(object.Data)
		fmt.Println(object.Sender, "sent", object.SOPInstanceUID, "in", len(data), "bytes")
		return err
	}}
	go func() { _ = server.Serve(ctx, listener) }()

	const class = "1.2.840.10008.5.1.4.1.1.7"
	var ds dicomio.Dataset
	ds.Set(tag.SOPClassUID, class)
	ds.Set(tag.SOPInstanceUID, "1.2.3.4")
	file, _ := dicomio.Encode(ds)
	parsed, _ := dicomio.Parse(file)

	peer := dimse.Dialer{Address: listener.Addr().String(), CalledAE: "PACS", CallingAE: "CAMERA"}
	proposal := dimse.Proposal{SOPClassUID: class, TransferSyntaxes: []string{parsed.TransferSyntax}}
	association, err := peer.Dial(ctx, proposal)
	if err != nil {
		log.Fatal(err)
	}
	defer association.Close()
	fmt.Println(association.Store(ctx, &dimse.Object{
		SOPClassUID:    class,
		SOPInstanceUID: "1.2.3.4",
		TransferSyntax: parsed.TransferSyntax,
		Data:           bytes.NewReader(parsed.Body),
	}))
	// Output:
	// CAMERA sent 1.2.3.4 in 68 bytes
	// <nil>
}
