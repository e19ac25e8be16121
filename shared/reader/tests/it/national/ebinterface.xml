<Invoice xmlns="http://www.ebinterface.at/schema/6p1/" DocumentType="Invoice" InvoiceCurrency="EUR">
<InvoiceNumber>42</InvoiceNumber><InvoiceDate>2026-03-04</InvoiceDate>
<Biller><VATIdentificationNumber>ATU00000018</VATIdentificationNumber><Address><Name>Alm Druck GmbH</Name></Address></Biller>
<InvoiceRecipient><Address><Name>Fernhill Studio</Name></Address></InvoiceRecipient>
<Details><ItemList><ListLineItem><Description>Work</Description><Quantity>2</Quantity><LineItemAmount>100.00</LineItemAmount></ListLineItem></ItemList></Details>
<Tax><TaxItem><TaxableAmount>100.00</TaxableAmount><TaxPercent>20</TaxPercent></TaxItem></Tax>
<TotalGrossAmount>120.00</TotalGrossAmount><PayableAmount>120.00</PayableAmount>
<PaymentMethod><UniversalBankTransaction><BeneficiaryAccount><IBAN>AT611904300234573201</IBAN></BeneficiaryAccount><PaymentReference>4242</PaymentReference></UniversalBankTransaction></PaymentMethod>
</Invoice>
