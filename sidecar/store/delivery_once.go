package store

import (
	"context"

	"example.com/akin/sidecar/record"
)

// These queries find the deliveries that have a OnceKey, whatever their destination and whether or not they are sent.

// DeliveriesByKeyPrefix returns those whose OnceKey starts with some text. The keys must be ASCII.
func (q Queries) DeliveriesByKeyPrefix(ctx context.Context, prefix string) ([]*record.Delivery, error) {
	const afterASCII = "\u0080"
	const query = selectDeliveries + ` WHERE once_key <> '' AND once_key >= $1 AND once_key < $2`
	return queryAll(ctx, q, deliveryFields, query, prefix, prefix+afterASCII)
}

// KeyedDeliveriesAbout returns those about the images with a UID, in any archive.
func (q Queries) KeyedDeliveriesAbout(ctx context.Context, imageUID string) ([]*record.Delivery, error) {
	const query = selectDeliveries + ` WHERE image_uid = $1 AND once_key` + unindexed + ` <> ''`
	return queryAll(ctx, q, deliveryFields, query, imageUID)
}

// KeyedDeliveriesInStudy returns those about the images that the catalogue has in a study, in any archive.
func (q Queries) KeyedDeliveriesInStudy(ctx context.Context, studyUID string) ([]*record.Delivery, error) {
	const query = selectDeliveries + ` WHERE once_key` + unindexed + ` <> ''
		AND image_uid IN (SELECT sop_instance_uid FROM instances WHERE study_instance_uid = $1)`
	return queryAll(ctx, q, deliveryFields, query, studyUID)
}
