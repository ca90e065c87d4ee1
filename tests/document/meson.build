programs += [['document', 'document', files('document_test.c'), document]]
