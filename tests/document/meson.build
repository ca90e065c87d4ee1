programs += [['document', 'document', files('document_test.c', 'encoding_test.c'), document]]
