"""The real Google provider of Apache Airflow, with its CloudBatchSubmitJobOperator."""
