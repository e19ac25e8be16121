<Invoice xmlns="http://isdoc.cz/namespace/2013" version="6.0.2">
<DocumentType>1</DocumentType><ID>42</ID><IssueDate>2026-03-04</IssueDate><LocalCurrencyCode>CZK</LocalCurrencyCode>
<AccountingSupplierParty><Party><PartyName><Name>Lípa s.r.o.</Name></PartyName><PartyTaxScheme><CompanyID>CZ00000018</CompanyID></PartyTaxScheme></Party></AccountingSupplierParty>
<AccountingCustomerParty><Party><PartyName><Name>Fernhill Studio</Name></PartyName></Party></AccountingCustomerParty>
<InvoiceLines><InvoiceLine><LineExtensionAmount>2500</LineExtensionAmount><Item><Description>Work</Description></Item></InvoiceLine></InvoiceLines>
<TaxTotal><TaxSubTotal>
  <TaxableAmountCurr>100</TaxableAmountCurr><TaxableAmount>2500</TaxableAmount><TaxAmountCurr>21</TaxAmountCurr><TaxAmount>525</TaxAmount>
  <TaxCategory><Percent>21</Percent></TaxCategory>
</TaxSubTotal></TaxTotal>
<LegalMonetaryTotal>
  <TaxExclusiveAmount>2500</TaxExclusiveAmount><TaxExclusiveAmountCurr>100</TaxExclusiveAmountCurr>
  <TaxInclusiveAmount>3025</TaxInclusiveAmount><TaxInclusiveAmountCurr>121</TaxInclusiveAmountCurr>
  <PaidDepositsAmount>1000</PaidDepositsAmount><PayableAmount>2025</PayableAmount>
</LegalMonetaryTotal>
</Invoice>
