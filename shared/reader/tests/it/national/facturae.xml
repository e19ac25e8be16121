<fe:Facturae xmlns:fe="http://www.facturae.gob.es/formato/Versiones/Facturaev3_2_2.xml">
<FileHeader><InvoiceIssuerType>EM</InvoiceIssuerType></FileHeader>
<Parties>
  <SellerParty>
    <TaxIdentification><TaxIdentificationNumber>B00000018</TaxIdentificationNumber></TaxIdentification>
    <LegalEntity><CorporateName>Olmo Verde SL</CorporateName><TradeName>El Olmo</TradeName></LegalEntity>
  </SellerParty>
  <BuyerParty><LegalEntity><CorporateName>Fernhill Studio</CorporateName></LegalEntity></BuyerParty>
</Parties>
<Invoices><Invoice>
  <InvoiceHeader><InvoiceNumber>42</InvoiceNumber><InvoiceDocumentType>FC</InvoiceDocumentType></InvoiceHeader>
  <InvoiceIssueData><IssueDate>2026-03-04</IssueDate><InvoiceCurrencyCode>EUR</InvoiceCurrencyCode></InvoiceIssueData>
  <TaxesOutputs><Tax><TaxRate>21.00</TaxRate><TaxableBase><TotalAmount>100.00</TotalAmount></TaxableBase><TaxAmount><TotalAmount>21.00</TotalAmount></TaxAmount></Tax></TaxesOutputs>
  <InvoiceTotals>
    <TotalGrossAmountBeforeTaxes>100.00</TotalGrossAmountBeforeTaxes><TotalTaxOutputs>21.00</TotalTaxOutputs>
    <TotalTaxesWithheld>15.00</TotalTaxesWithheld><InvoiceTotal>106.00</InvoiceTotal>
    <TotalPaymentsOnAccount>6.00</TotalPaymentsOnAccount><TotalExecutableAmount>100.00</TotalExecutableAmount>
  </InvoiceTotals>
  <Items><InvoiceLine><ItemDescription>Work</ItemDescription><Quantity>2</Quantity><GrossAmount>100.00</GrossAmount></InvoiceLine></Items>
</Invoice></Invoices>
</fe:Facturae>
