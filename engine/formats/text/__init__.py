"""What all text formats share: decoding, numbers and XML."""
